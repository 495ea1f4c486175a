#pragma once

#include <QJsonArray>
#include <QJsonObject>

#include "core/compile/compilation.h"
#include "core/report/doctor.h"
#include "core/run/result.h"

/// The JSON that kpad prints. Its fields are a promise to scripts: add to them, never change them.
namespace kernelpad::json {

QJsonObject compilation(const Compilation& compilation);
/// `run` is absent if the file never got as far as a device.
QJsonObject run(const std::optional<DeviceInfo>& device, const Compilation& compilation,
                const std::optional<RunResult>& run);

QJsonObject doctor(const MachineReport& report);
QJsonObject failure(const Problem& problem);

}  // namespace kernelpad::json
