#pragma once

#include <QString>

#include "core/engine/sim/memory/bytes.h"
#include "core/engine/sim/memory/heap.h"
#include "core/engine/sim/memory/layout.h"
#include "core/engine/sim/ptx/type.h"

namespace kernelpad::sim {

/// A buffer, or a variable of a module.
struct Region {
  u64 base = 0;
  u64 bytes = 0;
  QString name;
  /// 0 where the elements' size is unknown.
  u64 elementBytes = 0;
  ZeroedArray<u8> data;
  ZeroedArray<u8> states;
  /// Each element is one number, and so has no padding.
  bool numeric = false;
  /// Set if malloc deals it out.
  std::unique_ptr<Heap> heap;

  bool holds(u64 address, u64 count) const {
    return count <= bytes && address - base <= bytes - count;
  }
};

/// Global and constant memory.
class GlobalMemory {
 public:
  explicit GlobalMemory(u64 capacity) : capacity_(capacity) {}

  u64 freeBytes() const { return capacity_ - used_; }
  /// Zeroed and unwritten. Null if there is no room, within the capacity or on the host.
  Region* allocate(Space space, u64 bytes, const QString& name, u64 elementBytes);
  void release(u64 base);
  /// The region in whose slot the address lies, within its bounds or not.
  Region* near(u64 address) const {
    const u64 slot = layout::slotOf(address);
    return slot < slots_.size() ? slots_[slot].get() : nullptr;
  }
  /// All but constant memory.
  std::vector<const Region*> globalRegions() const;

 private:
  u64 capacity_;
  u64 used_ = 0;
  std::vector<std::unique_ptr<Region>> slots_;
};

}  // namespace kernelpad::sim
