#pragma once

#include <optional>

#include "core/engine/sim/base/lanes.h"

/// The simulated address space. No simulated address is ever used as a host address.
///
/// It is cut into slots of 16 TiB. Each holds one thing, near its middle, so that an index that
/// strays in either direction still says what it strayed from.
namespace kernelpad::sim::layout {

constexpr int kSlotBits = 44;

constexpr u64 slotOf(u64 address) { return address >> kSlotBits; }
/// As far as an int index can stray, with elements of 32 bytes.
constexpr u64 kReach = u64{1} << 36;
/// Staggered, so that a jump by a large power of two does not land in another buffer.
constexpr u64 baseOf(u64 slot) {
  return (slot << kSlotBits) + (u64{1} << (kSlotBits - 1)) + slot % 31 * 2 * kReach;
}

constexpr u64 kSharedSlot = 1;
constexpr u64 kLocalSlot = 2;
constexpr u64 kParameterSlot = 3;
constexpr u64 kFunctionSlot = 4;
/// From here on, even slots hold global memory and odd ones constant memory.
constexpr u64 kFirstAllocationSlot = 16;

constexpr bool holdsConstants(u64 slot) { return slot >= kFirstAllocationSlot && slot % 2 == 1; }

/// Shared addresses have 32 bits. This is the generic address of shared address 0.
constexpr u64 kSharedWindow = baseOf(kSharedSlot);
constexpr u64 kStackBase = baseOf(kLocalSlot);
constexpr u64 kParameterBase = baseOf(kParameterSlot);
constexpr u64 kFunctionBase = baseOf(kFunctionSlot);

/// A shared address of another block of the cluster has this bit, and that block's rank below it.
constexpr u64 kOtherBlock = u64{1} << 31;
constexpr int kRankShift = 24;
constexpr u32 kLargestRank = 127;

constexpr u64 inOwnBlock(u64 address) { return address & ~(u64{0xff} << kRankShift); }
constexpr u64 inBlock(u64 address, u32 rank) {
  return inOwnBlock(address) | kOtherBlock |
         (u64{rank < kLargestRank ? rank : kLargestRank} << kRankShift);
}
constexpr std::optional<u32> rankIn(u64 address) {
  if ((address & kOtherBlock) == 0) return std::nullopt;
  return static_cast<u32>(address >> kRankShift) & kLargestRank;
}

/// In an asynchronous kernel, so many low bits of a shared address are its offset in the block's
/// memory, as matrix descriptors need. The two above them tell neighbouring variables apart.
constexpr int kSharedOffsetBits = 18;

constexpr u32 offsetIn(u64 address) {
  return static_cast<u32>(address & lowBits(kSharedOffsetBits));
}

constexpr u64 kSectorBytes = 32;
/// A GPU's limit on a thread's local memory.
constexpr u64 kMostStackBytes = u64{512} << 10;

}  // namespace kernelpad::sim::layout
