#include "core/engine/sim/checks/shared_races.h"

#include <algorithm>
#include <utility>

namespace kernelpad::sim {
namespace {

using Race = SharedRaces::Race;

constexpr size_t kMostLoggedReads = 4096;

/// Keeps the race between two unordered accesses, if they make one and it is the worst so far.
void weigh(std::optional<Race>& worst, AccessRecord earlier, bool earlierWrote, AccessRecord later,
           bool laterWrites) {
  const Clash clash = clashOf(earlier.strength(), later.strength(), earlierWrote && laterWrites);
  if (clash == Clash::None) return;
  const bool mild = clash == Clash::Mild;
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

u64 SharedRaces::begin(const Request& request, const Ordering& ordering) {
  refineFor(request.bytes);
  if (barrier_ != ordering.lastBarrier()) {
    barrier_ = ordering.lastBarrier();
    writtenChunks_ = loggedChunks_ = 0;
    log_.clear();
  }
  const auto [lowest, highest] = vectorised(
      [](const u32* offsets) {
        u32 low = ~u32{0};
        u32 high = 0;
        for (int lane = 0; lane < kLanes; ++lane) {
          low = std::min(low, offsets[lane]);
          high = std::max(high, offsets[lane]);
        }
        return std::pair(low, high);
      },
      request.offsets.data());
  // The offsets of idle lanes can only widen the span.
  return lowBits(u64{highest >> chunkShift_} + 1) & ~lowBits(lowest >> chunkShift_);
}

void SharedRaces::enterLog() {
  for (const LoggedRead& read : log_) {
    for (const int lane : Lanes(read.lanes)) {
      const AccessRecord record = read.record.inLane(lane);
      Cell* cell = &cells_[read.offsets[lane] >> cellShift_];
      for (const Cell* end = cell + (read.bytes >> cellShift_); cell != end; ++cell) {
        const bool otherIsBetter = cell->read.warp() == record.warp() &&
                                   cell->otherRead.warp() != record.warp() &&
                                   cell->otherRead.time() >= barrier_;
        if (cell->read.thread() != record.thread() && !otherIsBetter) cell->otherRead = cell->read;
        cell->read = record;
      }
    }
  }
  log_.clear();
  loggedChunks_ = 0;
}

std::optional<Race> SharedRaces::read(const Request& request, const Ordering& ordering) {
  const u64 chunks = begin(request, ordering);
  if (log_.size() == kMostLoggedReads) enterLog();
  log_.push_back({request.offsets, request.lanes, request.bytes, request.record});
  loggedChunks_ |= chunks;
  std::optional<Race> worst;
  if ((chunks & writtenChunks_) == 0) return worst;
  for (const int lane : Lanes(request.lanes)) {
    const AccessRecord record = request.record.inLane(lane);
    const Cell* cell = &cells_[request.offsets[lane] >> cellShift_];
    for (const Cell* end = cell + (request.bytes >> cellShift_); cell != end; ++cell)
      if (!ordering.precedes(cell->write, record.thread()))
        weigh(worst, cell->write, true, record, false);
  }
  return worst;
}

std::optional<Race> SharedRaces::write(const Request& request, Mask unchanged,
                                       const Ordering& ordering) {
  const u64 chunks = begin(request, ordering);
  if ((chunks & loggedChunks_) != 0) enterLog();
  writtenChunks_ |= chunks;
  std::optional<Race> worst;
  const u32 count = request.bytes >> cellShift_;
  for (const int lane : Lanes(request.lanes)) {
    const AccessRecord record = request.record.inLane(lane);
    Cell* cell = &cells_[request.offsets[lane] >> cellShift_];
    for (const Cell* end = cell + count; cell != end; ++cell) {
      if (unoptimised_ && hasLane(unchanged, lane)) {
        cell->write = {};
        continue;
      }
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
