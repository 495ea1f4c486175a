#pragma once

#include "core/base/descriptor.h"
#include "core/engine/device/device.h"

namespace kernelpad {

struct CallSetting {
  /// It outlives the module.
  const Program* program = nullptr;
  /// Of each of CalledCode::variables in the kernels' module, or 0 if that has dropped it.
  QList<DeviceAddress> variables;
  /// As in Pacing.
  std::function<void(const Fault&)> lastWords;
};

/// The host code of a program's `call` lines, as one workspace has it.
class CalledModule : public Module {
 public:
  explicit CalledModule(CallSetting setting) : setting_(std::move(setting)) {}

  /// Makes it ready for this line, which may run its static constructors.
  Attempt<void> admit(const ProgramLaunch& line);

  Attempt<KernelLimits> kernel(const QByteArray& symbol) final;
  Attempt<DeviceSpan> variable(const QByteArray& symbol) final;

 protected:
  const CallSetting& setting() const { return setting_; }
  const CalledCode& code() const { return setting_.program->called; }
  /// A file in memory that holds the image.
  Attempt<Descriptor> imageFile() const;
  virtual Attempt<void> load(const ProgramLaunch& line) = 0;

 private:
  CallSetting setting_;
};

/// `predicate` is the rest of a sentence that starts "The call of f".
Fault faultInCall(const ProgramLaunch& line, const QString& predicate);
/// Such a predicate, for a process that this signal ends.
QString crashInWords(int signal);
/// Likewise for one that calls exit().
QString exitInWords(int code);
/// A sentence with the last line of what it printed, and a space before that; or nothing.
QString lastOutputInWords(const QByteArray& errors, const QByteArray& output);

}  // namespace kernelpad
