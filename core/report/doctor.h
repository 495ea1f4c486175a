#pragma once

#include "core/model/sample.h"

namespace kernelpad {

/// One line of the report on what this machine has.
struct Finding {
  enum class State { Found, Missing, Skipped };

  State state = State::Found;
  QString subject;
  QString summary;
  /// Each may be empty.
  QString version;
  QString path;
  QString remedy;
};

QString stateName(Finding::State state);

struct MachineReport {
  QList<Finding> findings;
  /// Kernels compile, and run on every GPU that there is.
  bool ok = false;
  /// What can be done here, in a sentence.
  QString conclusion;
};

/// `nvml` is absent until it has answered.
MachineReport examineMachine(const DriverSurvey& driver, const Result<CompilerSurvey>& compilers,
                             const std::optional<MonitorSurvey>& nvml);

}  // namespace kernelpad
