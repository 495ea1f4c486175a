#pragma once

#include "core/model/survey.h"

namespace kernelpad {

/// The device that `wanted` names: an ordinal, a UUID or its start, or "sim". With none wanted it
/// is the first GPU, or else the simulator.
Result<DeviceInfo> chooseDevice(const DriverSurvey& survey, const QString& wanted);

}  // namespace kernelpad
