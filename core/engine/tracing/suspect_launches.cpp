#include "core/engine/tracing/suspect_launches.h"

#include "core/engine/runtime/kernel_faults.h"

namespace kernelpad::tracing {
namespace {

using runtime::Mistake;
using runtime::ProgramLog;
using runtime::Severity;

Fault::Kind kindOfError(wire::Error error) {
  if (error == wire::Error::IllegalAddress) return Fault::Kind::OutOfBounds;
  if (error == wire::Error::MisalignedAddress) return Fault::Kind::Misaligned;
  return error == wire::Error::Assert ? Fault::Kind::Assert : Fault::Kind::Other;
}

}  // namespace

void SuspectLaunches::add(const Caller& caller, const QString& kernel,
                          const std::vector<records::Target>& strays) {
  Suspect suspect{caller, kernel};
  for (const records::Target& stray : strays) {
    const ProgramBuffer* buffer = buffers_.near(stray.address);
    const ProgramBuffer* before = buffers_.near(stray.address - 1);
    // A range's end lies just past its buffer, where another may start. Only the source can tell.
    const bool isNamed = buffer != nullptr && buffer->name == caller.argument(stray.argument);
    if (before != nullptr && !before->freed && !isNamed) continue;
    if (stray.readable != 0 && !suspect.hostPointer) suspect.hostPointer = stray;
    // A struct's padding may hold anything.
    if (buffer == nullptr || !buffer->freed || stray.argumentBytes != sizeof(wire::Address))
      continue;
    suspect.useAfterFree = {
        Mistake::UseAfterFree, Severity::Warning,
        QString("The kernel %1 is given %2, which was freed%3.")
            .arg(kernel, buffer->name, ProgramLog::onLine(buffer->freedAt, caller.place)),
        caller.place, buffer->freedAt};
    // Only a fault shows that the kernel uses it.
    log_.add(*suspect.useAfterFree);
    suspect.useAfterFree->severity = Severity::Error;
  }
  const auto same = std::ranges::find_if(suspects_, [&](const Suspect& other) {
    return other.caller.place == caller.place && other.caller.stream == caller.stream;
  });
  if (same != suspects_.end()) {
    if (same->hostPointer || same->useAfterFree) return;
    suspects_.erase(same);
  }
  suspects_.push_back(std::move(suspect));
}

void SuspectLaunches::afterWaitFor(std::optional<wire::Address> stream) {
  std::erase_if(suspects_,
                [&](const Suspect& each) { return !stream || each.caller.stream == stream; });
}

void SuspectLaunches::reportFault(const Caller& noticer, int error, const QString& words) {
  if (std::exchange(reported_, true)) return;
  const Fault::Kind kind = kindOfError(static_cast<wire::Error>(error));
  QStringList lines;
  for (const Suspect& suspect : suspects_)
    lines << ProgramLog::onLine(suspect.caller.place, noticer.place).trimmed();
  lines.removeDuplicates();
  const QString all = lines.join(", or ");
  for (const Suspect& suspect : suspects_) {
    std::optional<ProgramFault> likely = suspect.useAfterFree;
    if (const auto& pointer = suspect.hostPointer; pointer && !likely)
      likely = {Mistake::HostPointer, Severity::Error,
                runtime::hostArgumentText(suspect.caller, suspect.kernel, pointer->argument,
                                          pointer->argumentBytes, buffers_),
                suspect.caller.place};
    if (!likely || kind != Fault::Kind::OutOfBounds) continue;
    if (lines.size() > 1)
      likely->message +=
          " That is the likely cause of a fault in a kernel that was launched " + all + '.';
    log_.add(*likely);
    return;
  }
  const Suspect* only = lines.size() == 1 ? &suspects_.back() : nullptr;
  QString message =
      QString("%1 faulted: %2.")
          .arg(only != nullptr && !only->kernel.isEmpty() ? "The kernel " + only->kernel
                                                          : "A kernel",
               words);
  if (lines.size() > 1) message += " It was launched " + all + '.';
  if (only != nullptr && noticer.place && noticer.place != only->caller.place)
    message +=
        " The program learns of it" + ProgramLog::onLine(noticer.place, only->caller.place) + '.';
  if (!lines.isEmpty() && kind != Fault::Kind::Assert)
    message += " The simulator can name the kernel's own line.";
  const std::optional<CodePlace> launch = only != nullptr ? only->caller.place : std::nullopt;
  log_.add(
      {Mistake::Kernel, Severity::Error, message, launch ? launch : noticer.place, launch, kind});
}

}  // namespace kernelpad::tracing
