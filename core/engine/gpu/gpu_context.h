#pragma once

#include "core/engine/cuda/driver.h"
#include "core/model/device_info.h"
#include "core/model/fault.h"

namespace kernelpad {

/// When the buffer fills, the GPU overwrites its oldest lines without a word.
constexpr qint64 kPrintfBufferBytes = qint64{32} << 20;
/// A call takes at least 256 bytes of it.
constexpr qint64 kMostPrintfCalls = kPrintfBufferBytes / 256;

/// The current context of this thread, and whether it has survived. It lasts until the process
/// ends.
class GpuContext {
 public:
  static Result<GpuContext> open(const cuda::Driver& driver, const DeviceInfo& device);

  const cuda::Driver& api() const { return api_; }
  CUcontext handle() const { return handle_; }
  qint64 multiprocessors() const { return device_.multiprocessors.value_or(1); }
  bool hasClusters() const { return device_.capability >= 90; }
  /// Only a new process gives back what pinned modules hold.
  bool usable() const { return usable_ && (pinsModules_ || pinnedBytes_ < kMostPinnedBytes); }

  /// Modules that are loaded meanwhile stay loaded until the process ends.
  void pinModules(bool pin) { pinsModules_ = pin; }
  bool pinsModules() const { return pinsModules_; }
  void notePinned(qint64 bytes) { pinnedBytes_ += bytes; }

  /// Host code is never unloaded, and neither is what it has allocated.
  void noteHeldByCalls(qint64 bytes) { heldByCalls_ += bytes; }
  bool worn() const { return heldByCalls_ >= kMostHeldByCalls; }

  /// Turns a driver code into a fault in plain words, and notes whether it ended the context.
  Attempt<void> check(int code);
  /// Only after this is a launch known to have succeeded.
  Attempt<void> synchronise() { return check(api_.ctxSynchronize()); }
  /// Sets each thread's stack limit, or the driver's default for 0. It waits for the GPU.
  Attempt<void> limitStack(qint64 bytes);
  /// Likewise, unless that was the last limit asked for.
  Attempt<void> keepStackLimit(qint64 bytes) {
    return bytes == stackBytes_ ? Attempt<void>() : limitStack(bytes);
  }

 private:
  static constexpr qint64 kMostPinnedBytes = qint64{256} << 20;
  static constexpr qint64 kMostHeldByCalls = qint64{1} << 30;

  GpuContext(cuda::Driver driver, CUcontext handle, DeviceInfo device)
      : api_(std::move(driver)), handle_(handle), device_(std::move(device)) {}

  cuda::Driver api_;
  CUcontext handle_;
  DeviceInfo device_;
  bool usable_ = true;
  qint64 stackBytes_ = 0;
  bool pinsModules_ = false;
  qint64 pinnedBytes_ = 0;
  qint64 heldByCalls_ = 0;
};

}  // namespace kernelpad
