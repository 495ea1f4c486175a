#pragma once

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim {

/// How an access to global memory stands towards those of other threads.
enum class SyncKind : u8 {
  None,
  Plain,
  /// A volatile store, or a volatile load of data.
  Volatile,
  /// An atomic whose result nothing reads. From here on, accesses expect company.
  Update,
  /// Any other atomic, a load or store with stated semantics, or a volatile load of a flag.
  Synchronising,
  CompareAndSwap,
};

/// Whether a thread holds a spin lock, and the widest fence that it has passed since taking it.
enum class LockState : u8 { None, Unfenced, BlockFenced, DeviceFenced };

/// Who made an access to global memory, where and when. All zeros is no access.
struct AccessStamp {
  struct When {
    /// The low bits of its index.
    u32 block;
    /// By the block's own Causality.
    u32 time;
  };

  struct Who {
    u32 thread : 10;
    SyncKind sync : 3;
    bool blockScope : 1;
    LockState hold : 2;
    /// Of one or two bytes.
    bool subWord : 1;
    u32 site : 15;
  };

  When when;
  Who who;

  bool exists() const { return who.sync != SyncKind::None; }
  int thread() const { return static_cast<int>(who.thread); }
  int warp() const { return thread() / kLanes; }
  bool isSameThread(const AccessStamp& other) const {
    return when.block == other.when.block && who.thread == other.who.thread;
  }
  /// The same access by a later lane of the warp.
  AccessStamp movedBy(u32 lanes) const {
    AccessStamp moved = *this;
    moved.who.thread = (who.thread + lanes) & 1023U;
    return moved;
  }
};

}  // namespace kernelpad::sim
