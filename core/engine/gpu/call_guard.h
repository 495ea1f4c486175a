#pragma once

#include "core/engine/device/called_module.h"

namespace kernelpad {

/// While it lives, a crash or an exit() on any thread is told as a fault of the line, and then ends
/// the process. A process has one at a time.
class CallGuard {
 public:
  /// It keeps references to both.
  CallGuard(const ProgramLaunch& line, const CallSetting& setting);
  ~CallGuard();
  Q_DISABLE_COPY_MOVE(CallGuard)

  /// Makes an exit() be told before it destroys the static objects that are there by now.
  static void watchExitFirst();

 private:
  [[noreturn]] void end(const QString& predicate) const;
  static void onSignal(int number);
  static void onExit(int code, void* unused);

  const ProgramLaunch& line_;
  const CallSetting& setting_;
};

}  // namespace kernelpad
