#include "core/model/execution.h"

#include <algorithm>

namespace kernelpad {

const CapturedMemory* CapturedLaunch::memoryAt(quint64 pointer) const {
  const CapturedMemory* endsThere = nullptr;
  for (const CapturedMemory& each : memory) {
    const auto bytes = static_cast<quint64>(each.before.size());
    if (pointer - each.address < bytes) return &each;
    if (pointer - each.address == bytes) endsThere = &each;
  }
  return endsThere;
}

void Execution::add(const ProgramUpdate& update) {
  for (const auto& [kept, more] :
       {std::pair(&output, &update.output), std::pair(&errorOutput, &update.errorOutput)}) {
    outputCut = outputCut || kept->size() + more->size() > kMostOutputBytes;
    *kept += more->left(kMostOutputBytes - kept->size());
  }
  events += update.events.mid(0, kMostEvents - events.size());
  eventsLeftOut += update.eventsLeftOut;
  if (update.timed) {
    events = update.timed->events.mid(0, kMostEvents);
    eventsLeftOut = update.timed->leftOut;
    eventsUnwatched = update.timed->unwatched;
    kernels = update.timed->kernels;
  }
  if (update.faults) faults = *update.faults;
  if (update.captured) captured = update.captured;
  if (update.exitCode) exitCode = update.exitCode;
  if (update.seconds) seconds = update.seconds;

  using Kind = ProgramFault::Kind;
  const bool settled =
      exitCode || captured || std::ranges::any_of(faults, [](const ProgramFault& fault) {
        return fault.kind >= Kind::Crash && fault.kind != Kind::Timeout;
      });
  // Only the latest word on its pace is of use, and none once it has ended for another reason.
  for (auto extra = std::ranges::count(faults, Kind::Slow, &ProgramFault::kind) - (settled ? 0 : 1);
       extra > 0; --extra)
    faults.erase(std::ranges::find(faults, Kind::Slow, &ProgramFault::kind));
}

qsizetype Execution::count(Diagnostic::Severity severity) const {
  return std::ranges::count(faults, severity, &ProgramFault::severity);
}

std::optional<FileEdit> Execution::offeredEdit() const {
  for (const ProgramFault& fault : faults)
    if (fault.edit) return fault.edit;
  return std::nullopt;
}

bool Execution::ok() const {
  using enum Diagnostic::Severity;
  return stage == Stage::Ended && !problem && (exitCode == 0 || captured) && count(Error) == 0 &&
         (!strict || count(Warning) == 0);
}

std::optional<QString> withEdit(const QString& text, const FileEdit& edit) {
  const Replacement& change = edit.replacement;
  QStringList lines = text.split('\n');
  if (change.line < 1 || change.line > lines.size() || change.column < 1) return std::nullopt;
  // Columns count code points.
  QString& line = lines[change.line - 1];
  const std::u32string before = line.toStdU32String().substr(0, change.column - 1);
  const qsizetype start = QString::fromStdU32String(before).size();
  if (line.mid(start, edit.old.size()) != edit.old) return std::nullopt;
  line.replace(start, edit.old.size(), change.text);
  return lines.join('\n');
}

}  // namespace kernelpad
