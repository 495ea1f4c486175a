#pragma once

#include "core/engine/sim/base/lanes.h"

/// What one request costs. Each lane's access is aligned to its size, of at most 16 bytes.
namespace kernelpad::sim {

struct GlobalCost {
  int sectors = 0;
  int lines = 0;
};

/// The offsets are those within one buffer.
GlobalCost globalCost(const Offsets& offsets, Mask lanes);
inline int sectorCount(const Offsets& offsets, Mask lanes) {
  return globalCost(offsets, lanes).sectors;
}
/// How many lanes have the offset of a lower one.
int collisionCount(const Offsets& offsets, Mask lanes);

struct SharedCost {
  int wavefronts = 0;
  /// What it would take if no two lanes wanted different words of one bank.
  int fewest = 0;
};

enum class SharedRequest : u8 { Load, Store, MatrixRows };

SharedCost sharedCost(const Offsets& offsets, Mask lanes, u32 bytes, SharedRequest request);

}  // namespace kernelpad::sim
