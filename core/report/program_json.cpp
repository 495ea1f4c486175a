#include <QRegularExpression>

#include "core/analysis/device_shares.h"
#include "core/base/enum_names.h"
#include "core/base/json_values.h"
#include "core/report/hardware_json.h"
#include "core/report/json.h"

namespace kernelpad::json {
namespace {

/// "HostPointer" gives "host_pointer".
template <class Enum>
QString snakeCaseOf(Enum value) {
  static const QRegularExpression boundary("(?<=[a-z])(?=[A-Z])");
  return enumName(value).replace(boundary, "_").toLower();
}

void addPlace(QJsonObject& object, const QString& prefix, const std::optional<CodePlace>& place) {
  object[prefix + "file"] = orNull(place, std::mem_fn(&CodePlace::file));
  object[prefix + "line"] = orNull(place, std::mem_fn(&CodePlace::line));
}

QJsonObject editObject(const FileEdit& edit) {
  return {{"file", edit.file},
          {"line", edit.replacement.line},
          {"column", edit.replacement.column},
          {"old", edit.old},
          {"new", edit.replacement.text}};
}

QJsonObject programFaultObject(const ProgramFault& fault) {
  QJsonObject object{{"kind", fault.kind == ProgramFault::Kind::Kernel ? faultKind(fault.inKernel)
                                                                       : snakeCaseOf(fault.kind)},
                     {"message", fault.message},
                     {"edit", orNull(fault.edit, editObject)}};
  addPlace(object, {}, fault.place);
  addPlace(object, "other_", fault.otherPlace);
  return object;
}

QJsonArray axesOf(const Extent& extent) { return {extent.x, extent.y, extent.z}; }

QJsonObject sharesObject(const DeviceShares& shares) {
  return {{"span", shares.span()},
          {"kernels", shares.kernels},
          {"copies", shares.copies},
          {"gaps", shares.gaps}};
}

QJsonObject kernelTotalObject(const KernelTotal& kernel) {
  return {{"name", kernel.name},
          {"launches", kernel.launches},
          {"total_us", kernel.total},
          {"longest_us", kernel.longest},
          {"grid", axesOf(kernel.grid)},
          {"block", axesOf(kernel.block)},
          {"capture", orNull(kernel.choice, std::mem_fn(&LaunchChoice::text))}};
}

QJsonObject eventObject(const ProgramEvent& event) {
  QJsonObject object{{"kind", snakeCaseOf(event.kind)},    {"name", event.name},
                     {"stream", orNull(event.stream)},     {"bytes", orNull(event.bytes)},
                     {"grid", orNull(event.grid, axesOf)}, {"block", orNull(event.block, axesOf)},
                     {"start_us", orNull(event.start)},    {"duration_us", orNull(event.duration)}};
  addPlace(object, {}, event.place);
  return object;
}

}  // namespace

QJsonObject execution(const Execution& execution, const QList<FileEdit>& edits,
                      const QString& experiment) {
  const auto faultsOf = [&](Diagnostic::Severity severity) {
    QList<ProgramFault> some = execution.faults;
    some.removeIf([&](const ProgramFault& fault) { return fault.severity != severity; });
    return arrayOf(some, programFaultObject);
  };
  QJsonObject object = compilation(execution.compilation);
  object["device"] = execution.device.id.isEmpty() ? QJsonValue() : deviceObject(execution.device);
  object["reused_build"] = execution.reusedBuild;
  object["exit_code"] = orNull(execution.exitCode);
  object["seconds"] = orNull(execution.seconds);
  object["output"] = QString::fromUtf8(execution.output);
  object["error_output"] = QString::fromUtf8(execution.errorOutput);
  object["output_cut"] = execution.outputCut;
  object["faults"] = faultsOf(Diagnostic::Severity::Error);
  object["warnings"] = faultsOf(Diagnostic::Severity::Warning);
  object["notes"] = faultsOf(Diagnostic::Severity::Note);
  object["events"] = arrayOf(execution.events, eventObject);
  object["events_left_out"] = execution.eventsUnwatched ? QJsonValue() : execution.eventsLeftOut;
  object["time_us"] = orNull(sharesOf(execution.events), sharesObject);
  object["ranking"] = arrayOf(execution.kernels, kernelTotalObject);
  object["edits"] = arrayOf(edits, editObject);
  object["experiment"] = orNull(experiment);
  return document(execution.ok(), execution.problem, object);
}

}  // namespace kernelpad::json
