#pragma once

#include "core/gpu/driver_survey.h"
#include "core/run/device.h"

namespace kernelpad {

/// Opens one of `driver.survey.gpus`, for use on this thread. A process opens one at most.
Result<std::unique_ptr<Device>> openGpu(const StartedDriver& driver, const QString& id);

}  // namespace kernelpad
