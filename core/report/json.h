#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include "core/analysis/sweep.h"
#include "core/model/execution.h"
#include "core/report/doctor.h"
#include "core/report/run_report.h"

/// The JSON that kpad prints. Its fields are a promise to scripts: add to them, never change them.
namespace kernelpad::json {

QJsonObject compilation(const Compilation& compilation);
QJsonObject run(const RunReport& report);
QJsonObject sweep(const Sweep& sweep);
/// `edits` are those that it ran with, and `experiment` is the path of a launch that was saved.
QJsonObject execution(const Execution& execution, const QList<FileEdit>& edits,
                      const QString& experiment);
QString faultKind(Fault::Kind kind);

QJsonObject doctor(const MachineReport& report);
QJsonObject failure(const Problem& problem);

}  // namespace kernelpad::json
