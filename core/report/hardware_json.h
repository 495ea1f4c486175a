#pragma once

#include <QJsonObject>

#include "core/analysis/launch_occupancy.h"
#include "core/report/card.h"

/// The JSON of the commands that describe hardware. json.h's promise holds for it too.
namespace kernelpad::json {

QJsonObject deviceObject(const DeviceInfo& device);
QJsonObject devices(const QList<Card>& cards, const std::optional<Problem>& whyNoGpu);
QJsonObject architectures(const QList<Architecture>& rows);
QJsonObject occupancy(const Architecture& architecture, const BlockNeeds& needs,
                      const Occupancy& occupancy);
QJsonObject occupancies(const QList<LaunchOccupancy>& launches);
QJsonObject sample(const MachineSample& sample);

}  // namespace kernelpad::json
