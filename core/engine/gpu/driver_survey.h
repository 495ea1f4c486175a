#pragma once

#include "core/engine/cuda/driver.h"

namespace kernelpad {

/// The driver, started, and what it says of the machine. It makes no context, so holds no GPU
/// memory.
struct StartedDriver {
  /// Set if `survey.gpus` is not empty.
  std::optional<cuda::Driver> api;
  DriverSurvey survey;
};

StartedDriver startDriver();

}  // namespace kernelpad
