#pragma once

#include "core/engine/sim/checks/causality.h"

/// When two accesses to the same bytes of global memory race.
namespace kernelpad::sim {

struct RacingAccess {
  AccessStamp step;
  bool writes = false;
};

enum class RaceCause : u8 {
  None,
  /// Nothing orders them.
  Unordered,
  /// An atomic of block scope meets an access from another block.
  AtomicScope,
  /// A flag lies between them, but its fences or its scope do not carry the order.
  FenceScope,
  /// A lock lies between them, which one took without a fence that is wide enough.
  UnfencedLock,
};

/// Whether they need to be ordered. `harmless` excuses two stores from racing with each other.
inline bool conflict(const RacingAccess& earlier, const RacingAccess& later, bool harmless) {
  const SyncKind first = earlier.step.who.sync;
  const SyncKind second = later.step.who.sync;
  const SyncKind weaker = std::min(first, second);
  const SyncKind stronger = std::max(first, second);
  const bool bothWrite = earlier.writes && later.writes;
  if (earlier.step.when.block != later.step.when.block &&
      (earlier.step.who.blockScope || later.step.who.blockScope))
    return true;
  if (weaker >= SyncKind::Update) return false;
  if (stronger < SyncKind::Update) return !(bothWrite && harmless);
  // A compare-and-swap loop starts from a plain read, whose value it then verifies.
  if (stronger == SyncKind::CompareAndSwap && !bothWrite) return false;
  const RacingAccess& weak = first == weaker ? earlier : later;
  const RacingAccess& strong = first == weaker ? later : earlier;
  // An atomic on a byte is such a loop over its word, which leaves the other bytes as they are.
  if (weak.step.who.subWord && !strong.step.who.subWord &&
      (stronger == SyncKind::CompareAndSwap || !strong.writes))
    return false;
  // A volatile store is how a flag is raised, or a lock given back, for those who watch it.
  return weaker == SyncKind::Plain || stronger == SyncKind::Update || !weak.writes;
}

/// At least one of the two writes. The past is that of the later.
inline RaceCause raceBetween(const RacingAccess& earlier, const RacingAccess& later,
                             const Past& past, bool harmless) {
  if (!earlier.step.exists() || past.hasWithinBlock(earlier.step, later.step) ||
      !conflict(earlier, later, harmless))
    return RaceCause::None;
  const AccessStamp::Who first = earlier.step.who;
  const AccessStamp::Who second = later.step.who;
  const bool sameBlock = earlier.step.when.block == later.step.when.block;
  if (hasHeardOf(past.known, earlier.step)) {
    // They took the lock in this order, but either could have been second.
    const LockState hold = std::min<LockState>(first.hold, second.hold);
    const LockState needed = sameBlock ? LockState::BlockFenced : LockState::DeviceFenced;
    return hold != LockState::None && hold < needed ? RaceCause::UnfencedLock : RaceCause::None;
  }
  if (!sameBlock && (first.blockScope || second.blockScope)) return RaceCause::AtomicScope;
  return hasHeardOf(past.meant, earlier.step) ? RaceCause::FenceScope : RaceCause::Unordered;
}

}  // namespace kernelpad::sim
