#pragma once

#include <functional>
#include <memory>

#include "core/base/problem.h"
#include "core/engine/device/workload.h"
#include "core/model/debugging.h"
#include "core/model/execution.h"

namespace kernelpad {

/// What a worker is debugging: one variant of a kernel file, or the launches of a whole program.
class DebugSubject {
 public:
  /// Takes a launch that is about to run, with its kernel's name and file. False if it has no room.
  using Recorder = std::function<bool(const Launch&, const QString& name, const QString& file)>;

  DebugSubject();
  ~DebugSubject();
  Q_DISABLE_COPY_MOVE(DebugSubject)

  /// The program becomes the subject. The recorder is good until the next call of either function.
  Recorder record(const ProgramRun& run);
  /// A run becomes the subject, unless it is so already. With none, that is the recorded program.
  Result<DebugView> answer(const std::optional<DebuggedRun>& run, const DebugQuery& query);

 private:
  class Experiment;
  class Recording;

  std::unique_ptr<Experiment> experiment_;
  std::unique_ptr<Recording> recording_;
};

}  // namespace kernelpad
