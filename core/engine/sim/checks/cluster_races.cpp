#include "core/engine/sim/checks/cluster_races.h"

#include "core/engine/sim/checks/shared_races.h"

namespace kernelpad::sim {
namespace {

/// Keeps the race of two unordered accesses, if they make one and it is the worst so far.
void weighStamps(const SharedHistory::Race& race, const SharedHistory::Request& later,
                 SharedHistory::Outcome& outcome) {
  const Clash clash =
      clashOf(race.earlier.strength, later.stamp.strength, race.earlierWrote && later.writes);
  if (clash == Clash::None || (outcome.race && (!outcome.race->mild || clash == Clash::Mild)))
    return;
  outcome.race = race;
  outcome.race->mild = clash == Clash::Mild;
}

/// Whether they are of one agent, or of one warp.
bool standsFor(const SharedStamp& a, const SharedStamp& b) {
  return a.by == b.by && a.actor == b.actor &&
         (a.by != SharedStamp::By::Thread || a.thread / kLanes == b.thread / kLanes);
}

}  // namespace

bool Viewpoint::seesAnew(const SharedStamp& earlier) {
  bool seen = false;
  if (earlier.by == SharedStamp::By::Thread) {
    AccessStamp stamp{{earlier.actor, earlier.time}, {}};
    stamp.who.thread = earlier.thread & 1023U;
    seen = past_.hasWithinBlock(stamp, self_) || hasHeardOf(past_.known, stamp);
  } else {
    seen = earlier.time < past_.known.at(agentKey(cluster_, earlier.actor));
  }
  if (seen) lastSeen_ = earlier;
  return seen;
}

void SharedHistory::clear() {
  for (Page& page : pages_) page.clear();
}

std::span<SharedHistory::Cell> SharedHistory::cellsOf(u32 offset, u32 bytes) {
  Page& page = pages_[offset / kPageBytes];
  const u32 needed = kPageBytes >> std::countr_zero(offset | bytes | 16U);
  if (page.empty()) page.resize(needed);
  if (const size_t had = page.size(); had < needed) {
    page.resize(needed);
    for (size_t cell = needed; cell-- > 1;) page[cell] = page[cell / (needed / had)];
  }
  return std::span(page).subspan(offset % kPageBytes * page.size() / kPageBytes,
                                 bytes * page.size() / kPageBytes);
}

void SharedHistory::read(Cell& cell, const Request& request, Viewpoint& view, Outcome& outcome) {
  const SharedStamp& stamp = request.stamp;
  if (!view.sees(cell.write)) {
    weighStamps({cell.write, true, request.offset}, request, outcome);
  } else if (stamp.by != SharedStamp::By::Thread && cell.write.needsFence &&
             cell.write.rank == stamp.rank &&
             (!outcome.lastStore || outcome.lastStore->earlier.time < cell.write.time)) {
    outcome.lastStore = {cell.write, true, request.offset};
  }
  const bool otherIsIdle =
      cell.otherRead.by == SharedStamp::By::Nobody || standsFor(stamp, cell.otherRead);
  if (!standsFor(stamp, cell.read) || (otherIsIdle && cell.read.thread != stamp.thread))
    cell.otherRead = cell.read;
  cell.read = stamp;
}

void SharedHistory::write(Cell& cell, const Request& request, Viewpoint& view,
                          Outcome& outcome) const {
  if (unoptimised_ && request.unchanged) {
    cell.write = {};
    return;
  }
  const bool fresh = cell.write.by == SharedStamp::By::Nobody;
  for (const SharedStamp* read : {&cell.read, &cell.otherRead})
    if (!view.sees(*read))
      weighStamps({*read, false, request.offset, false, fresh}, request, outcome);
  if ((!request.unchanged || cell.write.by != SharedStamp::By::Thread) && !view.sees(cell.write))
    weighStamps({cell.write, true, request.offset}, request, outcome);
  cell.write = request.stamp;
  if (request.stamp.strength == Strength::Plain) cell.read = cell.otherRead = {};
}

void SharedHistory::add(const Request& request, Viewpoint& view, Outcome& outcome) {
  Request part = request;
  for (const u32 end = request.offset + request.bytes; part.offset < end;) {
    const u32 bytes = std::min(end - part.offset, kPageBytes - part.offset % kPageBytes);
    const std::span<Cell> cells = cellsOf(part.offset, bytes);
    const u32 width = bytes / static_cast<u32>(cells.size());
    for (Cell& cell : cells) {
      if (request.writes)
        write(cell, part, view, outcome);
      else
        read(cell, part, view, outcome);
      part.offset += width;
    }
  }
}

}  // namespace kernelpad::sim
