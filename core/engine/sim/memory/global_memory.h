#pragma once

#include <QString>

#include <map>
#include <set>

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
  /// No two regions have the same. It is that of `base`, unless the host chose the address.
  u64 slot = 0;
  /// Only its name and its place are left.
  bool freed = false;
  /// near() does not find it, so that no kernel can reach it.
  bool hidden = false;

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
  /// At an address of the host's, below all that allocate() gives. It counts as written, since the
  /// host's writes are not seen. `storage` holds its bytes and outlives it, unless it is null.
  Region* allocateAt(u64 address, u64 bytes, const QString& name, u8* storage);
  /// Gives the bytes back but keeps the name, so that a later access can be explained.
  void retire(Region& region);
  void release(Region& region);
  /// The region in whose slot the address lies, within its bounds or not. For an address of the
  /// host's, it is one that lies very close.
  Region* near(u64 address) const {
    const u64 slot = layout::slotOf(address);
    if (slot < layout::kFirstAllocationSlot) return nearInHost(address);
    Region* region = slot < slots_.size() ? slots_[slot].get() : nullptr;
    return region != nullptr && region->hidden ? nullptr : region;
  }
  void hideAllBut(const std::vector<const Region*>& shown);
  void showAll();
  /// All but constant memory.
  std::vector<const Region*> globalRegions() const;
  /// Constant and retired ones too.
  std::vector<const Region*> allRegions() const;
  /// The region that has the slot, the place and the size of `like`, which is made if need be. It
  /// takes the place of any other in that slot. Throws std::bad_alloc.
  Region& adopt(const Region& like);

 private:
  Region* nearInHost(u64 address) const;
  Region* enter(Region region, bool constant);

  u64 capacity_;
  u64 used_ = 0;
  std::vector<std::unique_ptr<Region>> slots_;
  /// For global and for constant memory: those that were released, and the first never used.
  std::array<std::set<u64>, 2> freeSlots_;
  std::array<u64, 2> nextSlot_{layout::kFirstAllocationSlot, layout::kFirstAllocationSlot + 1};
  /// By their addresses.
  std::map<u64, Region*> inHost_;
};

}  // namespace kernelpad::sim
