#pragma once

#include "core/engine/cuda/nvml.h"
#include "core/model/sample.h"

namespace kernelpad {

/// One row for each process that uses the GPU. Activity is of the time since `sinceMicroseconds`,
/// counted from 1970. Only what NVML knows is set. The error is its code.
tl::expected<QList<GpuProcess>, int> listProcesses(cuda::Nvml& nvml, nvmlDevice_t device,
                                                   quint64 sinceMicroseconds);

}  // namespace kernelpad
