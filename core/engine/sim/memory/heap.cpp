#include "core/engine/sim/memory/heap.h"

#include <algorithm>

namespace kernelpad::sim {
namespace {

constexpr u64 kHeapAlignment = 16;
/// Between two blocks, so that an index that strays a little lands in neither.
constexpr u64 kHeapGapBytes = 128;

}  // namespace

std::optional<u64> Heap::allocate(u64 bytes, const QString& name) {
  const u64 end = blocks_.empty() ? 0 : blocks_.back().offset + blocks_.back().bytes;
  const u64 offset = alignUp(end + kHeapGapBytes, kHeapAlignment);
  if (offset + bytes > kRegionBytes) return std::nullopt;
  blocks_.push_back({offset, bytes, name});
  liveBytes_ += bytes;
  return offset;
}

void Heap::release(const Block& block) {
  blocks_[&block - blocks_.data()].freed = true;
  liveBytes_ -= block.bytes;
}

void Heap::reclaim() {
  while (!blocks_.empty() && blocks_.back().freed) blocks_.pop_back();
}

const Heap::Block* Heap::near(u64 offset) const {
  const auto after =
      std::ranges::upper_bound(blocks_, offset + kHeapGapBytes / 4, {}, &Block::offset);
  return after == blocks_.begin() ? nullptr : &after[-1];
}

}  // namespace kernelpad::sim
