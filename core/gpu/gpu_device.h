#pragma once

#include "core/gpu/driver_survey.h"
#include "core/hardware/ceilings.h"
#include "core/hardware/occupancy.h"
#include "core/run/device.h"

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
