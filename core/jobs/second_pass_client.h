#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// Compiles and runs the simulator's second pass. It has workers of its own, so that the first
/// pass's can answer questions about buffers meanwhile, and never waits for it.
class SecondPassClient {
 public:
  using Done = std::function<void(const QList<VariantResult>&)>;

  /// Whether the run, which has all its verdicts, should have one.
  static bool isDue(const RunResult& run);

  /// `done` gets the run's variants with what the pass adds to them.
  void start(const RunResult& run, Done done);
  /// `done` then hears nothing.
  void cancel();

 private:
  void conclude(const QList<VariantResult>& found, const QString& whyMissing);

  CompileClient compiler_;
  DeviceClient devices_;
  RunResult first_;
  /// Null unless a pass is under way.
  Done done_;
};

}  // namespace kernelpad
