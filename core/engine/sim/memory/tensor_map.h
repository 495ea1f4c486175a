#pragma once

#include <algorithm>

#include "core/engine/sim/ptx/type.h"

namespace kernelpad::sim {

/// What the 128 bytes of a CUtensorMap hold in the simulator. Dimensions run innermost first, and
/// the fields have the values that tensormap.replace gives them.
struct alignas(64) TensorMap {
  static constexpr u32 kMark = 0x70616d74;
  static constexpr u32 kMostDimensions = 5;
  static constexpr u32 kLargestBox = 256;
  static constexpr std::array<Type, 11> kElementTypes{{{Type::Kind::Unsigned, 8},
                                                       {Type::Kind::Unsigned, 16},
                                                       kU32,
                                                       kS32,
                                                       kU64,
                                                       {Type::Kind::Signed, 64},
                                                       kF16,
                                                       kF32,
                                                       kF32,
                                                       kF64,
                                                       {Type::Kind::BrainFloat, 16}}};

  u64 address = 0;
  u32 mark = kMark;
  u32 lastDimension = 0;
  /// An index into kElementTypes.
  u32 elementType = 0;
  /// 0 for none, and 1 to 3 for 32 to 128 bytes.
  u32 swizzle = 0;
  std::array<u32, kMostDimensions> sizes{};
  std::array<u32, kMostDimensions> box{};
  /// In bytes, from the second dimension on.
  std::array<u64, kMostDimensions - 1> strides{};
  std::array<u64, 4> unused{};

  Type type() const { return kElementTypes[elementType]; }
  u32 swizzleBytes() const { return swizzle == 0 ? 0 : 16U << swizzle; }
  u32 boxRowBytes() const { return box[0] * type().bytes(); }

  /// A kernel can pass any bytes for one, so nothing else may be asked of it before this.
  bool isSound() const {
    return mark == kMark && lastDimension < kMostDimensions && elementType < kElementTypes.size() &&
           swizzle <= 3 &&
           std::all_of(
               box.begin(), box.begin() + lastDimension + 1,
               [](u32 size) { return size >= 1 && size <= kLargestBox; }) &&
           boxRowBytes() % 16 == 0 && (swizzle == 0 || boxRowBytes() <= swizzleBytes());
  }
};

static_assert(sizeof(TensorMap) == 128);

/// Where a byte of shared memory lies under a swizzle of `span` bytes, or under none with 0. The
/// pieces of 16 bytes change places by the number of their line of 128.
constexpr u32 swizzled(u32 offset, u32 span, u32 firstLine = 0) {
  return span == 0 ? offset : offset ^ (((offset / 128 - firstLine) * 16) & (span - 1));
}

}  // namespace kernelpad::sim
