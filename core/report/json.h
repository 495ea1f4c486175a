#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include "core/analysis/sweep.h"
#include "core/model/compilation.h"
#include "core/report/doctor.h"
#include "core/report/run_report.h"

/// The JSON that kpad prints. Its fields are a promise to scripts: add to them, never change them.
namespace kernelpad::json {

QJsonObject compilation(const Compilation& compilation);
QJsonObject run(const RunReport& report);
QJsonObject sweep(const Sweep& sweep);

QJsonObject doctor(const MachineReport& report);
QJsonObject failure(const Problem& problem);

}  // namespace kernelpad::json
