#pragma once

#include "core/engine/device/device.h"
#include "core/engine/gpu/driver_survey.h"
#include "core/hardware/ceilings.h"
#include "core/hardware/occupancy.h"

namespace kernelpad {

/// What a real GPU can be asked, beside running experiments.
class Gpu : public Device {
 public:
  virtual Attempt<DriverOccupancy> occupancy(const OccupancyQuestion& question) = 0;
  /// As measureCeilings().
  virtual Attempt<Ceilings> ceilings(const QByteArray& image,
                                     const std::function<void(const Ceilings&)>& progress) = 0;
};

/// Opens one of `driver.survey.gpus`, for use on this thread. A process opens one at most.
Result<std::unique_ptr<Gpu>> openGpu(const StartedDriver& driver, const QString& id);

}  // namespace kernelpad
