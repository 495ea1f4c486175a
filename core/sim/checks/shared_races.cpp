#include "core/sim/checks/shared_races.h"

namespace kernelpad::sim {
namespace {

using Race = SharedRaces::Race;

/// Keeps the race between two unordered accesses, if they make one and it is the worst so far.
void weigh(std::optional<Race>& worst, AccessRecord earlier, bool earlierWrote, AccessRecord later,
           bool laterWrites) {
  const auto [weaker, stronger] = std::minmax({earlier.strength(), later.strength()});
  if (weaker != Strength::Plain && stronger != Strength::Volatile) return;
  // A compare-and-swap loop starts from a plain read, whose value it then verifies.
  if (stronger == Strength::CompareAndSwap && !(earlierWrote && laterWrites)) return;
  const bool mild = weaker == Strength::Volatile;
  if (!worst || (worst->mild && !mild))
    worst = Race{earlier, earlierWrote, later.thread() % kLanes, mild};
}

}  // namespace

void SharedRaces::refineFor(u32 bytes) {
  while (bytes >> cellShift_ == 0) {
    std::vector<Cell> halves;
    halves.reserve(2 * cells_.size());
    for (const Cell& cell : cells_) halves.insert(halves.end(), 2, cell);
    cells_ = std::move(halves);
    --cellShift_;
  }
}

std::optional<Race> SharedRaces::read(const Request& request, const Ordering& ordering) {
  refineFor(request.bytes);
  std::optional<Race> worst;
  const int shift = cellShift_;
  const u32 count = request.bytes >> shift;
  const u64 barrier = ordering.lastBarrier();
  for (const int lane : Lanes(request.lanes)) {
    const AccessRecord record = request.record.inLane(lane);
    Cell* cell = &cells_[request.offsets[lane] >> shift];
    for (const Cell* end = cell + count; cell != end; ++cell) {
      if (!ordering.precedes(cell->write, record.thread()))
        weigh(worst, cell->write, true, record, false);
      const bool otherIsBetter = cell->read.warp() == record.warp() &&
                                 cell->otherRead.warp() != record.warp() &&
                                 cell->otherRead.time() >= barrier;
      if (cell->read.thread() != record.thread() && !otherIsBetter) cell->otherRead = cell->read;
      cell->read = record;
    }
  }
  return worst;
}

std::optional<Race> SharedRaces::write(const Request& request, Mask unchanged,
                                       const Ordering& ordering) {
  refineFor(request.bytes);
  std::optional<Race> worst;
  const u32 count = request.bytes >> cellShift_;
  for (const int lane : Lanes(request.lanes)) {
    const AccessRecord record = request.record.inLane(lane);
    Cell* cell = &cells_[request.offsets[lane] >> cellShift_];
    for (const Cell* end = cell + count; cell != end; ++cell) {
      if (!hasLane(unchanged, lane) && !ordering.precedes(cell->write, record.thread()))
        weigh(worst, cell->write, true, record, true);
      for (const AccessRecord read : {cell->read, cell->otherRead})
        if (!ordering.precedes(read, record.thread())) weigh(worst, read, false, record, true);
      cell->write = record;
    }
  }
  return worst;
}

}  // namespace kernelpad::sim
