#pragma once

#include <algorithm>
#include <utility>

#include "core/engine/sim/memory/bytes.h"

namespace kernelpad::sim {

/// The stacks of a warp's lanes, side by side, so that one access reaches all by their offsets.
class Stacks {
 public:
  /// The size of each, and the distance from one to the next.
  u32 stride() const { return stride_; }
  /// Valid until the next reset.
  ByteView operator[](int lane) { return bytes_.from(size_t{stride_} * lane); }

  /// Makes a part of some lanes' stacks unwritten.
  void reset(Mask lanes, size_t offset, size_t count) {
    if (offset + count > stride_) grow(offset + count);
    for (const int lane : Lanes(lanes)) bytes_.reset(size_t{stride_} * lane + offset, count);
  }

 private:
  void grow(size_t least) {
    const size_t stride = alignUp(std::max(least, size_t{2} * stride_), 16);
    ScratchBytes wider;
    wider.reset(0, stride * kLanes);
    for (int lane = 0; lane < kLanes; ++lane) {
      std::copy_n((*this)[lane].data, stride_, wider.from(stride * lane).data);
      std::copy_n((*this)[lane].states, stride_, wider.from(stride * lane).states);
    }
    bytes_ = std::move(wider);
    stride_ = static_cast<u32>(stride);
  }

  ScratchBytes bytes_;
  u32 stride_ = 0;
};

}  // namespace kernelpad::sim
