#pragma once

#include "core/engine/nvml/gpu_reader.h"

namespace kernelpad {

/// What NVML knows of a GPU that does not change from one second to the next.
GpuFacts readFacts(cuda::Nvml& nvml, const GpuReader& gpu);

}  // namespace kernelpad
