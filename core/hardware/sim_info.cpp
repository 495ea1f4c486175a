#include "core/hardware/sim_info.h"

namespace kernelpad {

DeviceInfo simulatorInfo() {
  // The limits are those of compute capability 8.0.
  return {.id = "sim",
          .name = "Simulator",
          .simulated = true,
          .capability = 80,
          .memoryBytes = qint64{2} << 30,
          .limits = {.grid = {2147483647, 65535, 65535},
                     .block = {1024, 1024, 64},
                     .threadsPerBlock = 1024,
                     .sharedBytesPerBlock = qint64{163} * 1024}};
}

}  // namespace kernelpad
