#include "core/engine/device/called_module.h"

#include <sys/mman.h>

#include <csignal>
#include <cstring>

namespace kernelpad {

std::unique_ptr<CalledModule> Device::takeCalls(const CallSetting& /*setting*/) { return nullptr; }

Attempt<void> CalledModule::admit(const ProgramLaunch& line) {
  if (!code().image.isEmpty()) return load(line);
  Fault unbuilt = faultInCall(line, "cannot run, since its code was not built. " + code().failure);
  unbuilt.kind = Fault::Kind::Unsupported;
  unbuilt.machine = !code().failure.isEmpty();
  return tl::unexpected(unbuilt);
}

Attempt<KernelLimits> CalledModule::kernel(const QByteArray& /*symbol*/) {
  return fault(Fault::Kind::Other, "Only a call can launch the kernels of host code.");
}

Attempt<DeviceSpan> CalledModule::variable(const QByteArray& /*symbol*/) {
  return fault(Fault::Kind::Other, "Only a call can reach the variables of host code.");
}

Attempt<Descriptor> CalledModule::imageFile() const {
  Descriptor file(memfd_create("kernelpad-calls", MFD_CLOEXEC));
  const int error = file.isOpen() ? writeAll(file.number(), qUncompress(code().image)) : errno;
  if (error == 0) return file;
  return machineFault("The code of the calls cannot be put in memory: " + qt_error_string(error) +
                      '.');
}

Fault faultInCall(const ProgramLaunch& line, const QString& predicate) {
  const QString text = ("The call of " + line.kernel + ' ' + predicate).trimmed();
  return {Fault::Kind::Other, text.endsWith('.') ? text : text + '.', line.line};
}

QString crashInWords(int signal) {
  switch (signal) {
    case SIGSEGV:
    case SIGBUS:
      return "crashed: its host code used an address where it has no memory, or overflowed its "
             "stack. Buffers are device pointers, which the host cannot read.";
    case SIGFPE:
      return "crashed: its host code divided an integer by zero.";
    case SIGILL:
    case SIGTRAP:
      return "crashed on an illegal instruction, as when a function ends without returning its "
             "value.";
    case SIGABRT:
      return "aborted, as after a failed assert.";
    default:
      return QString("was ended by signal %1 (%2).").arg(signal).arg(strsignal(signal));
  }
}

QString exitInWords(int code) {
  return QString("ended its process with exit(%1), and never returned.").arg(code);
}

QString lastOutputInWords(const QByteArray& errors, const QByteArray& output) {
  constexpr qsizetype kLongestLine = 400;
  const QByteArray text = (errors.trimmed().isEmpty() ? output : errors).trimmed();
  const QByteArray line = text.mid(text.lastIndexOf('\n') + 1).right(kLongestLine);
  return line.isEmpty() ? QString() : " Its last output was \"" + QString::fromUtf8(line) + "\".";
}

}  // namespace kernelpad
