#pragma once

#include <QJsonObject>

#include "core/base/problem.h"
#include "core/hardware/ceilings.h"

/// Each card's measured ceilings, in a JSON file named by its UUID.
namespace kernelpad {

/// Absent if the card was never measured, or its file cannot be read.
std::optional<Ceilings> rememberedCeilings(const DeviceInfo& gpu);
Result<void> rememberCeilings(const DeviceInfo& gpu, const Ceilings& ceilings);

QJsonObject ceilingsObject(const Ceilings& ceilings);

}  // namespace kernelpad
