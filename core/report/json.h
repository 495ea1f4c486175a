#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include "core/compile/compilation.h"
#include "core/report/doctor.h"
#include "core/report/run_report.h"
#include "core/sweep/sweep.h"

/// The JSON that kpad prints. Its fields are a promise to scripts: add to them, never change them.
namespace kernelpad::json {

QJsonObject compilation(const Compilation& compilation);
QJsonObject run(const RunReport& report);
QJsonObject sweep(const Sweep& sweep);

QJsonObject doctor(const MachineReport& report);
QJsonObject failure(const Problem& problem);

}  // namespace kernelpad::json
