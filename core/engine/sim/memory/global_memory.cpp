#include "core/engine/sim/memory/global_memory.h"

namespace kernelpad::sim {

Region* GlobalMemory::allocate(Space space, u64 bytes, const QString& name, u64 elementBytes) {
  if (bytes > freeBytes()) return nullptr;
  // The lowest free slot, so that the same experiment sees the same addresses each time.
  u64 slot = layout::kFirstAllocationSlot + (space == Space::Constant ? 1 : 0);
  while (slot < slots_.size() && slots_[slot]) slot += 2;
  slots_.resize(std::max<size_t>(slots_.size(), slot + 1));
  try {
    slots_[slot] = std::make_unique<Region>(Region{layout::baseOf(slot), bytes, name, elementBytes,
                                                   ZeroedArray<u8>(bytes), ZeroedArray<u8>(bytes)});
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  used_ += bytes;
  return slots_[slot].get();
}

void GlobalMemory::release(u64 base) {
  std::unique_ptr<Region>& region = slots_[layout::slotOf(base)];
  used_ -= region->bytes;
  region.reset();
}

std::vector<const Region*> GlobalMemory::globalRegions() const {
  std::vector<const Region*> regions;
  for (size_t slot = layout::kFirstAllocationSlot; slot < slots_.size(); slot += 2)
    if (slots_[slot]) regions.push_back(slots_[slot].get());
  return regions;
}

}  // namespace kernelpad::sim
