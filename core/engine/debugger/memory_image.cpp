#include "core/engine/debugger/memory_image.h"

namespace kernelpad::sim {

MemoryImage::MemoryImage(const GlobalMemory& memory, const MemoryImage* earlier) {
  constexpr u64 kBytesOfEntry = 64;
  for (const Region* region : memory.allRegions()) {
    const auto bytes =
        static_cast<qsizetype>(region->heap ? region->heap->usedBytes() : region->bytes);
    const QByteArrayView data(region->data.data(), bytes);
    const QByteArrayView states(region->states.data(), bytes);
    std::shared_ptr<const Part>& part = parts_[region->slot];
    ownBytes_ += kBytesOfEntry;
    if (earlier != nullptr && !region->heap && earlier->parts_.contains(region->slot)) {
      part = earlier->parts_.at(region->slot);
      if (part->shape.base == region->base && part->shape.name == region->name &&
          part->data == data && part->states == states)
        continue;
    }
    Region shape{region->base, region->bytes, region->name, region->elementBytes};
    std::tie(shape.numeric, shape.slot, shape.freed) =
        std::tie(region->numeric, region->slot, region->freed);
    if (region->heap) shape.heap = std::make_unique<Heap>(*region->heap);
    part = std::make_shared<Part>(Part{std::move(shape), data.toByteArray(), states.toByteArray()});
    ownBytes_ += 2 * bytes;
  }
}

void MemoryImage::restore(GlobalMemory& memory) const {
  for (const auto& [slot, part] : parts_) {
    Region& region = memory.adopt(part->shape);
    std::copy_n(reinterpret_cast<const u8*>(part->data.constData()), part->data.size(),
                region.data.data());
    std::copy_n(reinterpret_cast<const u8*>(part->states.constData()), part->states.size(),
                region.states.data());
    if (part->shape.heap) region.heap = std::make_unique<Heap>(*part->shape.heap);
  }
}

}  // namespace kernelpad::sim
