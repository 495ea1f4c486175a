#pragma once

#include "core/model/compilation.h"
#include "core/model/elements.h"
#include "core/source/device_code.h"

namespace kernelpad {

/// A file that has compiled, with `simulated` false.
struct StandaloneSubject {
  const SourceSet& sources;
  const Experiment& experiment;
  const DeviceCode& code;
  const Program& program;
  /// For each of the program's buffers and variables.
  const QList<layout::Shape>& shapes;
  const Compilation& compilation;
  /// Which of the file's cases the experiment is, such as "n = 33"; else empty.
  QString caseName;

  bool isCase() const { return !caseName.isEmpty(); }
};

/// One .cu file for nvcc, whose main() fills the buffers, and runs, checks and times each variant.
Result<QString> writeStandalone(const StandaloneSubject& subject);

}  // namespace kernelpad
