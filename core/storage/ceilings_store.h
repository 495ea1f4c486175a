#pragma once

#include <QDateTime>
#include <QJsonObject>

#include "core/base/problem.h"
#include "core/hardware/ceilings.h"

/// Each card's measured ceilings, in a JSON file named by its UUID.
namespace kernelpad {

/// Whether an empty launch took so long that the GPU must have been taking turns with other work.
bool showsTimeSlicing(const Ceilings& ceilings);

/// Absent if the card was never measured, its file cannot be read, or that shows time slicing.
std::optional<Ceilings> rememberedCeilings(const DeviceInfo& gpu);
Result<void> rememberCeilings(const DeviceInfo& gpu, const Ceilings& ceilings);

/// When another process spoilt the card's measuring. Absent unless that was the last try.
std::optional<QDateTime> spoiltMeasuring(const DeviceInfo& gpu);
Result<void> rememberSpoiltMeasuring(const DeviceInfo& gpu, const QDateTime& time);

QJsonObject ceilingsObject(const Ceilings& ceilings);

}  // namespace kernelpad
