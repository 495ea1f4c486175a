#include "core/engine/sim/checks/access_history.h"

#include <sys/mman.h>

namespace kernelpad::sim {

void SectorSteps::splitInto(int widthShift, std::pmr::memory_resource& arena) {
  const u32 count = layout::kSectorBytes >> widthShift;
  auto* cells = std::pmr::polymorphic_allocator<AccessStamp>(&arena).allocate(count);
  for (u32 cell = 0; cell < count; ++cell) cells[cell] = at(cell << widthShift);
  cells_ = cells;
  shift_ = static_cast<u8>(widthShift);
  split_ = true;
}

AccessHistory::AccessHistory(u64 bytes) : count_(bytes / layout::kSectorBytes + 1) {
  // calloc may clear all of it, for every launch, where a mapping is cleared as it is used.
  void* pages = mmap(nullptr, mappedBytes(), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  sectors_ = static_cast<SectorSteps*>(pages);
}

AccessHistory::~AccessHistory() { munmap(sectors_, mappedBytes()); }

}  // namespace kernelpad::sim
