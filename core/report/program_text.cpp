#include "core/report/program_text.h"

#include "core/analysis/device_shares.h"
#include "core/base/enum_names.h"
#include "core/base/units.h"

namespace kernelpad::phrases {
namespace {

QString shortExtent(const Extent& extent) {
  QString text = units::count(extent.x);
  if (extent.y != 1 || extent.z != 1) text += " × " + units::count(extent.y);
  if (extent.z != 1) text += " × " + units::count(extent.z);
  return text;
}

QString eventTotalsOf(const Execution& execution) {
  if (execution.eventsUnwatched)
    return QString("The first %1 events. Later ones were not watched")
        .arg(units::count(execution.events.size()));
  if (execution.eventsLeftOut > 0)
    return QString("The first %1 events, of %2")
        .arg(units::count(execution.events.size()),
             units::count(execution.events.size() + execution.eventsLeftOut));
  qint64 launches = 0;
  qint64 copies = 0;
  qint64 bytes = 0;
  for (const ProgramEvent& event : execution.events) {
    launches += event.kind == ProgramEvent::Kind::Launch ? 1 : 0;
    if (event.kind != ProgramEvent::Kind::Copy) continue;
    ++copies;
    bytes += event.bytes.value_or(0);
  }
  QStringList parts;
  if (launches > 0) parts << units::count(launches) + (launches == 1 ? " launch" : " launches");
  if (copies > 0)
    parts << (copies == 1 ? "1 copy of " + units::bytes(bytes)
                          : units::count(copies) + " copies of " + units::bytes(bytes) + " in all");
  return parts.join(", and ");
}

}  // namespace

QString outcome(const Execution& execution) {
  using enum Diagnostic::Severity;
  if (execution.stage == Execution::Stage::Building) return "Building the program";
  if (execution.stage == Execution::Stage::Running) return "The program is running";
  if (execution.stage == Execution::Stage::Stopped) return "The program was stopped";
  if (hasErrors(execution.compilation.diagnostics)) return "The program did not build";
  if (execution.problem) return "The program could not be run";
  const auto has = [&](ProgramFault::Kind kind) {
    return std::ranges::count(execution.faults, kind, &ProgramFault::kind) > 0;
  };
  if (has(ProgramFault::Kind::TooLarge)) return "The program is too large for the simulator";
  if (has(ProgramFault::Kind::Unsupported))
    return execution.device.simulated ? "The simulator cannot do what was asked"
                                      : "The launch was not captured";
  if (has(ProgramFault::Kind::Timeout)) return "The program ran out of time";
  if (const qsizetype errors = execution.count(Error); errors > 0)
    return "The program has " + units::counted(errors, "fault");
  if (execution.captured) return "The launch was captured";
  const qsizetype warnings = execution.count(Warning);
  return QString("The program ended with exit code %1%2")
      .arg(execution.exitCode.value_or(0))
      .arg(warnings > 0 ? ", and " + units::counted(warnings, "warning") : QString());
}

QList<Diagnostic> asDiagnostics(const ProgramFault& fault, const QString& mainFile) {
  QList<Diagnostic> messages{{fault.severity, fault.message, mainFile}};
  if (fault.place) {
    messages[0].file = fault.place->file;
    messages[0].line = fault.place->line;
  }
  if (fault.kind == ProgramFault::Kind::Kernel && fault.otherPlace &&
      fault.otherPlace != fault.place)
    messages.append({Diagnostic::Severity::Note, "the kernel was launched here",
                     fault.otherPlace->file, fault.otherPlace->line});
  return messages;
}

QString kindOf(const ProgramEvent& event) { return enumName(event.kind); }

QString sizeOf(const ProgramEvent& event) {
  if (event.bytes) return units::bytes(*event.bytes);
  if (!event.grid || !event.block) return {};
  return shortExtent(*event.grid) + (*event.grid == Extent() ? " block of " : " blocks of ") +
         shortExtent(*event.block);
}

QString streamOf(const ProgramEvent& event) {
  if (!event.stream) return "host";
  return *event.stream == 0 ? "default" : QString::number(*event.stream);
}

QString startOf(const ProgramEvent& event) {
  return event.start ? QString::number(*event.start / 1e3, 'f', 3) + " ms" : QString();
}

QString durationOf(const ProgramEvent& event) {
  if (event.duration) return units::duration(*event.duration);
  return event.start ? "unknown" : QString();
}

QString sharesOf(const Execution& execution) {
  const std::optional<DeviceShares> shares = kernelpad::sharesOf(execution.events);
  if (!shares) return {};
  const auto part = [&](double time) { return units::percent(time / shares->span()); };
  return QString("%1 took %2 from first to last: %3 in kernels, %4 in copies and %5 in gaps")
      .arg(execution.eventsUnwatched || execution.eventsLeftOut > 0 ? "Their work on the GPU"
                                                                    : "The GPU's work",
           units::duration(shares->span()), part(shares->kernels), part(shares->copies),
           part(shares->gaps));
}

QString shortened(const QString& name) {
  constexpr qsizetype kMostCharacters = 64;
  return name.size() > kMostCharacters ? name.left(kMostCharacters - 1) + "…" : name;
}

QString summaryOf(const Execution& execution) {
  QStringList sentences;
  for (const QString& text : {eventTotalsOf(execution), sharesOf(execution)})
    if (!text.isEmpty()) sentences << text + '.';
  return sentences.join(' ');
}

}  // namespace kernelpad::phrases
