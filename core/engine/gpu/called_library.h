#pragma once

#include <QSet>

#include "core/engine/device/called_module.h"
#include "core/engine/gpu/gpu_context.h"

namespace kernelpad {

/// The code of `call` lines as a shared library in this process. Its CUDA runtime works in the same
/// context as the kernels, so it takes their buffers as they are.
class CalledLibrary final : public CalledModule {
 public:
  /// It keeps a reference to the context.
  CalledLibrary(GpuContext& context, const CallSetting& setting)
      : CalledModule(setting), context_(context) {}

  static CalledLibrary& of(const Launch& call) { return static_cast<CalledLibrary&>(*call.module); }

  /// Waits for the GPU before and after, since the function may use any stream.
  Attempt<void> run(const Launch& call);

  // The parts of run(), for timing.
  bool sharesVariables() const { return !code().variables.isEmpty(); }
  /// Copies the variables from the kernels' module, or back, and waits for that.
  Attempt<void> share(const Launch& call, bool inward);
  /// Calls the function, and does not wait for what it has started.
  Attempt<void> start(const Launch& call);

 private:
  Attempt<void> load(const ProgramLaunch& line) override;
  /// `failure` is what one of the library's functions gave.
  Attempt<void> conclude(const Launch& call, const char* failure);
  qint64 freeBytes() const;

  GpuContext& context_;
  /// Null until it is loaded. resources/device/calls.cuh has them.
  const char* (*call_)(int, const void* const*) = nullptr;
  const char* (*share_)(const DeviceAddress*, int) = nullptr;
  QSet<const ProgramLaunch*> calledBefore_;
};

}  // namespace kernelpad
