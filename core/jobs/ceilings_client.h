#pragma once

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"

namespace kernelpad {

/// Compiles and runs the kernels that measure a GPU, in workers of its own, and remembers the
/// figures for the card.
class CeilingsClient {
 public:
  /// Called with the figures so far, and last with the whole, which has its date, or a problem.
  using Listener = std::function<void(const Result<Ceilings>&)>;

  void measure(const DeviceInfo& gpu, const Listener& listener);
  void stop();
  bool busy() const { return busy_; }

 private:
  CompileClient compiler_;
  DeviceClient devices_;
  bool busy_ = false;
};

}  // namespace kernelpad
