#include "core/engine/sim/machine/traffic.h"

#include <QVarLengthArray>

#include "core/engine/sim/checks/access_costs.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {
namespace {

AccessRecord recordOf(const Step& step) {
  const Access& access = step.instruction.access;
  const bool waits = access.waits && access.strength == Strength::Volatile;
  return {step.block.ordering.now(), step.warp.index, waits ? Strength::Atomic : access.strength,
          step.site};
}

qint64 sectors(const Step& step, const Located& located, u32 bytes) {
  qint64 count = 0;
  for (const Piece& piece : located.pieces()) {
    if (piece.space != Space::Global) continue;
    const GlobalCost cost = globalCost(located.offsets, piece.lanes);
    count += cost.sectors;
    step.counts()[Counter::GlobalLines] += cost.lines;
  }
  const int lanes = located.global == kAllLanes ? kLanes : std::popcount(located.global);
  const qint64 fewest = (qint64{lanes} * bytes - 1) / qint64{layout::kSectorBytes} + 1;
  if (count <= fewest) return count;
  step.counts()[Counter::ExcessSectors] += count - fewest;
  // One more is what a misaligned warp takes.
  if (count <= fewest + 1) return count;
  QSet<u64>& touched = step.block.scatteredSectors;
  const qsizetype before = touched.size();
  for (const int lane : Lanes(located.global))
    touched.insert(located.addresses[lane] / layout::kSectorBytes);
  step.counts()[Counter::ScatteredSectors] += touched.size() - before;
  return count;
}

/// A GPU keeps the same word of each lane's stack side by side, so 8 lanes share a sector.
void countLocal(const Step& step, const Located& located, u32 bytes) {
  if (step.instruction.access.space == Space::Parameter) return;
  for (const Piece& piece : located.pieces()) {
    if (piece.space != Space::Local) continue;
    Offsets interleaved{};
    for (const int lane : Lanes(piece.lanes))
      interleaved[lane] = (static_cast<u32>(located.addresses[lane]) / 4 * kLanes + lane) * 4;
    step.counts()[Counter::LocalSectors] +=
        qint64{sectorCount(interleaved, piece.lanes)} * ((bytes + 3) / 4);
  }
}

void countRepeats(const Step& step, const Located& located) {
  QVarLengthArray<u64, kLanes> own;
  for (const int lane : Lanes(located.global)) {
    const u64 sector = located.addresses[lane] / layout::kSectorBytes;
    if (own.contains(sector)) continue;
    own.append(sector);
    const int first = step.block.atomicSectors.value(sector, step.warp.index);
    step.block.atomicSectors.insert(sector, first);
    if (first != step.warp.index) ++step.counts()[Counter::RepeatedAtomics];
  }
}

qint64 wavefronts(const Step& step, const Located& located, u32 bytes, SharedRequest request) {
  const SharedCost cost = sharedCost(located.offsets, located.shared, bytes, request);
  step.counts()[Counter::BankConflicts] += cost.wavefronts - cost.fewest;
  return cost.wavefronts;
}

/// A barrier that stands between a race's lines would seem to rule it out. Empty if none does.
QString remarkOnBarrierBetween(const Plan& plan, u32 site, u32 otherSite) {
  const auto [first, last] = std::minmax({plan.lineOf(site), plan.lineOf(otherSite)});
  if (!first || !last) return {};
  std::vector<const Function*> functions = plan.kernel->functions;
  std::erase(functions, nullptr);
  functions.push_back(plan.kernel->entry);
  for (const Function* function : functions) {
    for (const Instruction& instruction : function->code) {
      const int line = plan.lineOf(instruction.site).value_or(0);
      if (instruction.action == Action::Barrier && *first < line && line < *last)
        return QString(
                   " The barrier on line %1 does not separate them. If they are in different "
                   "passes of a loop, add a second __syncthreads() at the end of its body.")
            .arg(line);
    }
  }
  return {};
}

void reportRace(const Step& step, const Located& located, u32 unit, const SharedRaces::Race& race,
                bool writes) {
  const Plan& plan = step.plan();
  const QString array = arrayName(step, located.addresses[race.lane]);
  if (plan.allowedRaces.contains(array)) return;
  const auto check = race.mild ? Findings::Check::VolatileRace : Findings::Check::SharedRace;
  step.block.effects->findings.add(
      {check, step.site, race.earlier.site()}, step.block.moment(), [&] {
        const bool sameWarp = race.earlier.warp() == step.warp.index;
        QString text =
            QString("%1 %2 %3%4, and %5 %6 it%7, with no barrier between them.")
                .arg(step.who(race.lane), writes ? "writes" : "reads",
                     placeName(step, located.addresses[race.lane], unit), plan.onLine(step.site),
                     plan.threadName(race.earlier.thread()), race.earlierWrote ? "writes" : "reads",
                     plan.onLine(race.earlier.site()));
        if (race.mild) text += " Volatile does not make them wait for each other.";
        if (sameWarp) text += " Even threads of one warp need not run in step.";
        if (const QString remark = remarkOnBarrierBetween(plan, step.site, race.earlier.site());
            !remark.isEmpty()) {
          text += remark;
        } else if (!writes || !race.earlierWrote) {
          text += " A __syncthreads() between the two usually mends this.";
        } else if (plan.onLine(step.site) == plan.onLine(race.earlier.site())) {
          text += " Give each thread an element of its own, or use an atomic such as atomicAdd.";
        } else {
          text +=
              " If one is meant to come first, put a __syncthreads() between the two. Otherwise "
              "give each thread an element of its own.";
        }
        Fault fault = plan.faultAt(Fault::Kind::Race, text, step.site, race.earlier.site());
        fault.warning = race.mild;
        fault.array = array;
        const auto block = static_cast<qint64>(step.block.index);
        const u64 address = located.addresses[race.lane];
        const u64 bytes = std::max(unit, step.instruction.access.bytes);
        fault.parties = {
            {block, step.thread(race.lane), address, bytes, writes, fault.line},
            {block, race.earlier.thread(), address, bytes, race.earlierWrote, fault.otherLine}};
        return fault;
      });
}

}  // namespace

void countRead(const Step& step, const Located& located, u32 bytes) {
  if (!step.plan().checked) return;
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, bytes, WarpAccess::Kind::Load);
  if (step.instruction.access.inImage) return;
  SiteCounts& counts = step.counts();
  if ((located.global | located.shared) != step.lanes) countLocal(step, located, bytes);
  if (located.global != 0) {
    ++counts[Counter::GlobalLoadRequests];
    counts[Counter::GlobalLoadSectors] += sectors(step, located, bytes);
  }
  if (located.shared != 0) {
    ++counts[Counter::SharedLoadRequests];
    counts[Counter::SharedLoadWavefronts] += wavefronts(
        step, located, bytes,
        step.instruction.access.matrixRows ? SharedRequest::MatrixRows : SharedRequest::Load);
  }
}

void countWrite(const Step& step, const Located& located, u32 bytes) {
  if (!step.plan().checked) return;
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, bytes, WarpAccess::Kind::Store);
  if (step.instruction.access.inImage) return;
  SiteCounts& counts = step.counts();
  if ((located.global | located.shared) != step.lanes) countLocal(step, located, bytes);
  if (located.global != 0) {
    ++counts[Counter::GlobalStoreRequests];
    counts[Counter::GlobalStoreSectors] += sectors(step, located, bytes);
  }
  if (located.shared != 0) {
    ++counts[Counter::SharedStoreRequests];
    counts[Counter::SharedStoreWavefronts] +=
        wavefronts(step, located, bytes, SharedRequest::Store);
  }
}

void countAtomic(const Step& step, const Located& located) {
  if (!step.plan().checked) return;
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, step.instruction.access.bytes,
                                 WarpAccess::Kind::Atomic);
  SiteCounts& counts = step.counts();
  countRepeats(step, located);
  counts[Counter::SharedAtomics] += std::popcount(located.shared);
  counts[Counter::Atomics] += std::popcount(step.lanes);
  for (const Piece& piece : located.pieces())
    counts[Counter::AtomicCollisions] += collisionCount(located.offsets, piece.lanes);
}

void checkSharedRead(const Step& step, const Located& located, u32 bytes, u32 unit) {
  if (located.shared == 0 || !step.plan().checked) return;
  if (step.block.async != nullptr) {
    checkClusterAccess(step, located, {Space::Shared, bytes, unit}, 0);
    return;
  }
  const auto race = step.block.races.read({located.offsets, located.shared, bytes, recordOf(step)},
                                          step.block.ordering);
  if (race) reportRace(step, located, unit, *race, false);
}

void checkSharedWrite(const Step& step, const Located& located, u32 bytes, u32 unit,
                      Mask unchanged) {
  if (located.shared == 0 || !step.plan().checked) return;
  if (step.block.async != nullptr) {
    checkClusterAccess(step, located, {Space::Shared, bytes, unit, true}, unchanged);
    return;
  }
  const auto race = step.block.races.write({located.offsets, located.shared, bytes, recordOf(step)},
                                           unchanged, step.block.ordering);
  if (race) reportRace(step, located, unit, *race, true);
}

}  // namespace kernelpad::sim
