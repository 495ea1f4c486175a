#pragma once

#include "core/engine/debugger/frame_view.h"

namespace kernelpad::sim {

/// Takes the variables as a warp comes to a step, and then what the step's line does.
class ViewTaker final : public StepWatcher {
 public:
  /// It keeps references. Of the query's place it heeds the block, the warp, the step and the lane.
  ViewTaker(const SourceMap& map, const DebugQuery& query) : StepWatcher(map), query_(query) {}

  void onAccess(const Step& step, const Located& located, u32 bytes,
                WarpAccess::Kind kind) override;
  void afterInstruction(const Step& step) override;

  /// It has no frames if the step never came.
  DebugView view;

 private:
  bool follows(const Step& step) const override { return isOfWarp(step, query_.place); }
  void onStop(const Step& step, const Stop& stop) override;
  void onInstruction(const Step& step) override;
  bool isOnTheLine(const Step& step) const;
  void takeVariables(const Step& step);
  void takeArray(const FrameView& frame);
  void takeLanes(const Step& step);
  void takeShared(const Step& step);

  const DebugQuery& query_;
  /// Null until the step has come.
  const Frame* frame_ = nullptr;
  int depth_ = 0;
  Mask lanesBefore_ = 0;
  u64 arrayAddress_ = 0;
  bool wroteShared_ = false;
};

/// The calls of the user's that a step is in, the innermost first, each with where it stands.
std::vector<std::pair<const Frame*, const Instruction*>> callsOf(const SourceMap& map,
                                                                 const Step& step);
QList<SharedArray> sharedArraysOf(const Plan& plan);

}  // namespace kernelpad::sim
