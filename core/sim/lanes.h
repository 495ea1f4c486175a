#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace kernelpad::sim {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

constexpr int kLanes = 32;
constexpr int kMaxWarps = 32;

/// One bit a lane.
using Mask = u32;
constexpr Mask kAllLanes = ~Mask{0};

/// One register of a warp. Bits above the register's width hold anything: readers drop them.
using Row = std::array<u64, kLanes>;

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

/// The lanes in which a predicate register holds.
inline Mask trueLanes(const Row& predicate) {
  Mask lanes = 0;
  for (int lane = 0; lane < kLanes; ++lane)
    lanes |= static_cast<Mask>(predicate[lane] & 1U) << lane;
  return lanes;
}

inline Row broadcast(u64 value) {
  Row row;
  row.fill(value);
  return row;
}

}  // namespace kernelpad::sim
