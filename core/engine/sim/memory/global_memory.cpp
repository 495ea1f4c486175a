#include "core/engine/sim/memory/global_memory.h"

#include <algorithm>

namespace kernelpad::sim {

Region* GlobalMemory::enter(Region region, bool constant) {
  // The lowest free slot, so that the same experiment sees the same addresses each time.
  std::set<u64>& released = freeSlots_[constant ? 1 : 0];
  u64& next = nextSlot_[constant ? 1 : 0];
  if (released.empty() && next > layout::slotOf(~u64{0})) return nullptr;
  region.slot =
      released.empty() ? std::exchange(next, next + 2) : released.extract(released.begin()).value();
  if (region.base == 0) region.base = layout::baseOf(region.slot);
  used_ += region.bytes;
  slots_.resize(std::max<size_t>(slots_.size(), region.slot + 1));
  std::unique_ptr<Region>& place = slots_[region.slot];
  place = std::make_unique<Region>(std::move(region));
  return place.get();
}

Region* GlobalMemory::allocate(Space space, u64 bytes, const QString& name, u64 elementBytes) try {
  if (bytes > freeBytes()) return nullptr;
  return enter({0, bytes, name, elementBytes, ZeroedArray<u8>(bytes), ZeroedArray<u8>(bytes)},
               space == Space::Constant);
} catch (const std::bad_alloc&) {
  return nullptr;
}

Region* GlobalMemory::allocateAt(u64 address, u64 bytes, const QString& name, u8* storage) try {
  if (bytes > freeBytes()) return nullptr;
  Region* region =
      enter({address, bytes, name, 0,
             storage != nullptr ? ZeroedArray<u8>::borrowing(storage) : ZeroedArray<u8>(bytes),
             ZeroedArray<u8>(bytes)},
            false);
  if (region == nullptr) return nullptr;
  std::fill_n(region->states.data(), bytes, Written);
  return inHost_[address] = region;
} catch (const std::bad_alloc&) {
  return nullptr;
}

void GlobalMemory::retire(Region& region) {
  used_ -= std::exchange(region.bytes, 0);
  region.data = {};
  region.states = {};
  region.freed = true;
}

void GlobalMemory::release(Region& region) {
  const u64 slot = region.slot;
  used_ -= region.bytes;
  inHost_.erase(region.base);
  freeSlots_[slot % 2].insert(slot);
  slots_[slot].reset();
}

Region* GlobalMemory::nearInHost(u64 address) const {
  // Any further away, it is more likely to be other memory of the host's than a stray index.
  constexpr u64 kBefore = 1024;
  constexpr u64 kAfter = 3072;
  const auto above = inHost_.upper_bound(address);
  Region* below = above == inHost_.begin() ? nullptr : std::prev(above)->second;
  if (below != nullptr && address - below->base < below->bytes + kAfter) return below;
  return above != inHost_.end() && above->first - address <= kBefore ? above->second : nullptr;
}

void GlobalMemory::hideAllBut(const std::vector<const Region*>& shown) {
  for (const std::unique_ptr<Region>& region : slots_)
    if (region) region->hidden = std::ranges::find(shown, region.get()) == shown.end();
}

void GlobalMemory::showAll() {
  for (const std::unique_ptr<Region>& region : slots_)
    if (region) region->hidden = false;
}

std::vector<const Region*> GlobalMemory::globalRegions() const {
  std::vector<const Region*> regions;
  for (size_t slot = layout::kFirstAllocationSlot; slot < slots_.size(); slot += 2)
    if (slots_[slot] && !slots_[slot]->freed) regions.push_back(slots_[slot].get());
  return regions;
}

std::vector<const Region*> GlobalMemory::allRegions() const {
  std::vector<const Region*> regions;
  for (const std::unique_ptr<Region>& region : slots_)
    if (region) regions.push_back(region.get());
  return regions;
}

Region& GlobalMemory::adopt(const Region& like) {
  slots_.resize(std::max<size_t>(slots_.size(), like.slot + 1));
  std::unique_ptr<Region>& place = slots_[like.slot];
  if (!place || place->base != like.base || place->bytes != like.bytes) {
    if (place) release(*place);
    place = std::make_unique<Region>(Region{.base = like.base,
                                            .bytes = like.bytes,
                                            .data = ZeroedArray<u8>(like.bytes),
                                            .states = ZeroedArray<u8>(like.bytes),
                                            .slot = like.slot});
    used_ += like.bytes;
    freeSlots_[like.slot % 2].erase(like.slot);
    nextSlot_[like.slot % 2] = std::max(nextSlot_[like.slot % 2], like.slot + 2);
    if (layout::slotOf(like.base) < layout::kFirstAllocationSlot) inHost_[like.base] = place.get();
  }
  std::tie(place->name, place->elementBytes, place->numeric, place->freed) =
      std::tie(like.name, like.elementBytes, like.numeric, like.freed);
  return *place;
}

}  // namespace kernelpad::sim
