#pragma once

#include <map>

#include "core/engine/execute/workspace.h"
#include "core/engine/marking/submission_compiler.h"
#include "core/engine/marking/watchdog.h"
#include "core/engine/sim/sim_device.h"

namespace kernelpad {

/// Runs submissions' kernels in the place of an exercise's own.
///
/// The exercise's lines and reference functions were compiled without the submission, into a module
/// of their own. Each run has fresh buffers and variables, and a launch can reach only the memory
/// that the exercise gives it.
class Examiner {
 public:
  /// `lastWords` is as for a Watchdog.
  Result<Examination> examine(const ExaminationOrder& order,
                              const std::function<void(const Overrun&)>& lastWords);

 private:
  struct Sitting {
    /// A place in Program::cases, or -1.
    qsizetype place = -1;
    quint64 seed = 0;
    bool secondPass = false;
  };

  void runFirstPass(const ExaminationOrder& order, const SubmittedKernels& kernels,
                    Examination& examination);
  void runSecondPass(const ExaminationOrder& order, const SubmittedKernels& kernels,
                     Examination& examination);
  ExaminedRun run(const ExaminationOrder& order, const SubmittedKernels& kernels,
                  const Sitting& sitting);

  SubmissionCompiler compiler_;
  Restraints restraints_;
  std::unique_ptr<Device> device_ = makeRestrainedSimulator(restraints_);
  /// These two are kept for as long as the exercise's key stays the same.
  QByteArray exerciseKey_;
  std::unique_ptr<Module> support_;
  /// By case and seed.
  std::map<std::pair<qsizetype, quint64>, Workspace::KeptReferences> references_;
};

}  // namespace kernelpad
