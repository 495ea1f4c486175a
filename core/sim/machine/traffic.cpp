#include "core/sim/machine/traffic.h"

#include "core/sim/checks/access_costs.h"

namespace kernelpad::sim {
namespace {

/// About 20 MB. A run of blocks that writes more waits for its turn.
constexpr size_t kMostJournalledWrites = 32768;

Row sharedOffsets(const Step& step, const Located& located) {
  Row offsets;
  const u8* start = step.block.shared.data.data();
  for (const int lane : Lanes(located.shared)) offsets[lane] = located.data[lane] - start;
  return offsets;
}

AccessRecord recordOf(const Step& step) {
  const Access& access = step.instruction.access;
  const bool waits = access.waits && access.strength == Strength::Volatile;
  return {step.block.ordering.now(), step.warp.index, waits ? Strength::Atomic : access.strength,
          step.site};
}

qint64 wavefronts(const Step& step, const Located& located, u32 bytes, SharedRequest request) {
  const SharedCost cost = sharedCost(sharedOffsets(step, located), located.shared, bytes, request);
  step.counts().bankConflicts += cost.wavefronts - cost.fewest;
  return cost.wavefronts;
}

void reportRace(const Step& step, const Located& located, u32 unit, const SharedRaces::Race& race,
                bool writes) {
  const Plan& plan = step.plan();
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
        return Fault{Fault::Kind::Race, sentence(text), plan.lineOf(step.site),
                     plan.lineOf(race.earlier.site()), race.mild};
      });
}

}  // namespace

void noteGlobalRead(const Step& step, const Located& located) {
  Effects& effects = *step.block.effects;
  if (located.global == 0 || !effects.runsAhead()) return;
  if (effects.written.touches(located.addresses, located.global)) throw NeedsTurn{};
  effects.read.add(located.addresses, located.global);
}

void countRead(const Step& step, const Located& located, u32 bytes) {
  if (!step.plan().checked) return;
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, bytes, WarpAccess::Kind::Load);
  Counts& counts = step.counts();
  if (located.global != 0) {
    ++counts.globalLoadRequests;
    counts.globalLoadSectors += sectorCount(located.addresses, located.global);
  }
  if (located.shared != 0) {
    ++counts.sharedLoadRequests;
    counts.sharedLoadWavefronts += wavefronts(
        step, located, bytes,
        step.instruction.access.matrixRows ? SharedRequest::MatrixRows : SharedRequest::Load);
  }
}

void countWrite(const Step& step, const Located& located, u32 bytes) {
  if (!step.plan().checked) return;
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, bytes, WarpAccess::Kind::Store);
  Counts& counts = step.counts();
  if (located.global != 0) {
    ++counts.globalStoreRequests;
    counts.globalStoreSectors += sectorCount(located.addresses, located.global);
  }
  if (located.shared != 0) {
    ++counts.sharedStoreRequests;
    counts.sharedStoreWavefronts += wavefronts(step, located, bytes, SharedRequest::Store);
  }
}

void checkSharedRead(const Step& step, const Located& located, u32 bytes, u32 unit) {
  if (located.shared == 0 || !step.plan().checked) return;
  const auto race = step.block.races.read(
      {sharedOffsets(step, located), located.shared, bytes, recordOf(step)}, step.block.ordering);
  if (race) reportRace(step, located, unit, *race, false);
}

void checkSharedWrite(const Step& step, const Located& located, u32 bytes, u32 unit,
                      Mask unchanged) {
  if (located.shared == 0 || !step.plan().checked) return;
  const auto race =
      step.block.races.write({sharedOffsets(step, located), located.shared, bytes, recordOf(step)},
                             unchanged, step.block.ordering);
  if (race) reportRace(step, located, unit, *race, true);
}

GlobalWrite globalWrite(const Step& step, const Located& located) {
  const Block& block = step.block;
  return {.instruction = &step.instruction,
          .lanes = located.global,
          .addresses = located.addresses,
          .moment = block.moment(),
          .record = recordOf(step),
          .blockHorizon = block.ordering.blockHorizon(step.warp.index),
          .warpHorizon = block.ordering.warpHorizon(step.warp.index),
          .followsOtherBlocks = block.polledGlobal};
}

void submit(const Step& step, const GlobalWrite& write, const Row* thirds, Row* previous) {
  Effects& effects = *step.block.effects;
  if (effects.keepsWritten) effects.written.add(write.addresses, write.lanes);
  if (effects.runsAhead()) {
    if (thirds != nullptr || effects.journal.size() == kMostJournalledWrites) throw NeedsTurn{};
    effects.journal.push_back(write);
    step.block.progressed = true;
  } else if (effects.writer->apply(write, effects.findings, thirds, previous)) {
    step.block.progressed = step.block.changedGlobal = true;
  }
}

void beginPoll(const Step& step, const Located& located) {
  if (located.global != 0) {
    if (step.block.effects->runsAhead()) throw NeedsTurn{};
    step.block.polledGlobal = true;
  }
  step.block.ordering.acquire(step.warp.index);
}

void endPoll(const Step& step, const Located& located, const Row& seen) {
  Warp& warp = step.warp;
  warp.polledThisTurn = true;
  for (const int lane : Lanes(step.lanes))
    warp.polled = mix(mix(warp.polled, located.addresses[lane]), seen[lane]);
}

}  // namespace kernelpad::sim
