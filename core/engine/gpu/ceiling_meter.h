#pragma once

#include "core/engine/gpu/gpu_context.h"
#include "core/engine/gpu/gpu_memory.h"
#include "core/hardware/ceilings.h"

namespace kernelpad {

/// Runs resources/device/ceilings.cu, of which `image` is the code, for about two seconds.
/// `progress` gets the figures so far.
Attempt<Ceilings> measureCeilings(GpuContext& context, GpuMemory& memory, const DeviceInfo& gpu,
                                  const QByteArray& image,
                                  const std::function<void(const Ceilings&)>& progress);

}  // namespace kernelpad
