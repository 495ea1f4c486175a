#pragma once

#include <QString>

#include <optional>
#include <vector>

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim {

/// Deals out the region that a kernel's malloc takes from. No byte is given out twice in one
/// launch, so a use after free shows, and two owners of the same bytes never seem to race.
class Heap {
 public:
  /// What CUDA's heap holds, unless the host asks for more.
  static constexpr u64 kMostLiveBytes = u64{8} << 20;
  static constexpr i64 kRegionBytes = i64{256} << 20;

  struct Block {
    u64 offset = 0;
    u64 bytes = 0;
    QString name;
    bool freed = false;
  };

  /// Whether a GPU could grant so many more.
  bool hasRoomFor(u64 bytes) const { return liveBytes_ <= limit_ && bytes <= limit_ - liveBytes_; }
  void setLimit(u64 bytes) { limit_ = bytes; }
  /// The offset, or nothing once the region is used up.
  std::optional<u64> allocate(u64 bytes, const QString& name);
  void release(const Block& block);
  /// Between launches: takes back the freed blocks that no live one follows.
  void reclaim();
  /// The block that an offset lies in, or has most likely strayed from. Null if there is none.
  const Block* near(u64 offset) const;

  /// No block lies beyond so many bytes.
  u64 usedBytes() const {
    return blocks_.empty() ? 0 : blocks_.back().offset + blocks_.back().bytes;
  }

 private:
  /// In the order of their offsets.
  std::vector<Block> blocks_;
  u64 liveBytes_ = 0;
  u64 limit_ = kMostLiveBytes;
};

}  // namespace kernelpad::sim
