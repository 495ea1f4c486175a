#pragma once

#include <deque>

#include "core/engine/sim/machine/addresses.h"

namespace kernelpad::sim {

/// Cuts one warp's instructions into steps, and keeps those around the one that is sought.
class WarpRecorder final : public Watcher {
 public:
  /// It keeps references to both. If the query's place names no warp, it only finds which ran at
  /// that instant.
  WarpRecorder(const Plan& plan, const TraceQuery& query);

  bool watches(u64 block) const override { return block == static_cast<u64>(query_.place.block); }
  bool isDoneAt(u64 block) const override { return block > static_cast<u64>(query_.place.block); }
  void beforeInstruction(const Step& step) override;
  void onAccess(const Step& step, const Located& located, u32 bytes,
                WarpAccess::Kind kind) override;
  void afterInstruction(const Step& step) override;

  /// Call it once, when the launch has ended.
  WarpTrace finish();

 private:
  bool follows(const Step& step) const { return step.warp.index == query_.place.warp; }
  void open(const Step& step, int line);
  void noteBranch(const Step& step);
  void close();
  void copyShared(const Block& block);
  bool isSought(const WarpStep& step) const;

  const Plan& plan_;
  const TraceQuery& query_;
  /// How many steps are kept on each side of the one that is sought.
  qint64 reach_;
  std::optional<WarpStep> open_;
  /// Whatever comes next starts a step, even on the same line.
  bool ended_ = false;
  int previousLine_ = 0;
  std::deque<WarpStep> kept_;
  /// Steps share them for as long as they stay the same.
  QByteArray shared_;
  QByteArray sharedWritten_;
  WarpTrace trace_;
};

/// Finds the last write to some bytes of global memory.
class WriterSearch final : public Watcher {
 public:
  WriterSearch(u64 address, u64 bytes) : address_(address), bytes_(bytes) {}

  bool watches(u64 /*block*/) const override { return true; }
  bool isDoneAt(u64 /*block*/) const override { return false; }
  void beforeInstruction(const Step& /*step*/) override {}
  void onAccess(const Step& step, const Located& located, u32 bytes,
                WarpAccess::Kind kind) override;
  void onBulkWrite(const Step& step, u64 address, u32 bytes) override;
  void afterInstruction(const Step& /*step*/) override {}

  /// With the lane. Its launch is left at 0.
  const std::optional<std::pair<Instant, int>>& last() const { return last_; }

 private:
  u64 address_;
  u64 bytes_;
  std::optional<std::pair<Instant, int>> last_;
};

}  // namespace kernelpad::sim
