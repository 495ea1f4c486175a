#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/engine/sim/base/vectorised.h"

namespace kernelpad::sim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

constexpr int kLanes = 32;
constexpr int kMaxWarps = 32;
constexpr int kWarpsInGroup = 4;
constexpr int kMostBlocksInCluster = 16;

/// One bit a lane.
using Mask = u32;
constexpr Mask kAllLanes = ~Mask{0};

/// One register of a warp. Bits above the register's width hold anything: readers drop them.
struct alignas(32) Row : std::array<u64, kLanes> {};
/// Where each lane's access lies in a buffer, in shared memory or in the warp's stacks.
using Offsets = std::array<u32, kLanes>;

constexpr Mask laneBit(int lane) { return Mask{1} << lane; }
constexpr bool hasLane(Mask lanes, int lane) { return ((lanes >> lane) & 1U) != 0; }
constexpr int firstLane(Mask lanes) { return std::countr_zero(lanes); }
constexpr u64 lowBits(u64 count) { return count >= 64 ? ~u64{0} : (u64{1} << count) - 1; }
constexpr u64 alignUp(u64 value, u64 alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

/// Folds a value into a running hash.
constexpr u64 mix(u64 hash, u64 value) {
  return (std::rotl(hash, 23) ^ value) * 0x9e3779b97f4a7c15U + 1;
}

/// The lanes of a mask, lowest first: `for (int lane : Lanes(mask))`.
class Lanes {
 public:
  explicit constexpr Lanes(Mask mask) : mask_(mask) {}

  constexpr Lanes begin() const { return *this; }
  static constexpr Lanes end() { return Lanes(0); }
  constexpr int operator*() const { return firstLane(mask_); }
  constexpr void operator++() { mask_ &= mask_ - 1; }
  constexpr bool operator==(const Lanes&) const = default;

 private:
  Mask mask_;
};

/// Each lane's bit. Vector code reads it, where it could not shift.
inline constexpr Row kLaneBits = [] {
  Row bits{};
  for (int lane = 0; lane < kLanes; ++lane) bits[lane] = laneBit(lane);
  return bits;
}();

/// The lanes in which a predicate register holds.
inline Mask trueLanes(const Row& predicate) {
  return vectorised(
      [](const u64* values) {
        u64 lanes = 0;
        for (int lane = 0; lane < kLanes; ++lane) lanes |= -(values[lane] & 1U) & kLaneBits[lane];
        return static_cast<Mask>(lanes);
      },
      predicate.data());
}

/// Copies some lanes of a row to another.
inline void copyLanes(const Row& from, Mask lanes, Row& to) {
  vectorised(
      [](const u64* source, u64 chosen, u64* target) {
        for (int lane = 0; lane < kLanes; ++lane) {
          const u64 kept = (chosen & kLaneBits[lane]) == 0 ? ~u64{0} : 0;
          target[lane] = (target[lane] & kept) | (source[lane] & ~kept);
        }
      },
      from.data(), u64{lanes}, to.data());
}

inline void fillLanes(Row& row, u64 value) {
  vectorised(
      [](u64* target, u64 each) {
        for (int lane = 0; lane < kLanes; ++lane) target[lane] = each;
      },
      row.data(), value);
}

inline Row broadcast(u64 value) {
  Row row;
  fillLanes(row, value);
  return row;
}

}  // namespace kernelpad::sim
