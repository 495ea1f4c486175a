#include "core/sim/launch/global_writer.h"

namespace kernelpad::sim {
namespace {

u64 statesFor(u8 undefined) {
  u64 states = kAllWritten;
  for (const int byte : Lanes(undefined)) states &= ~(u64{0xff} << (8 * byte));
  return states;
}

bool isOrdered(const GlobalWrite& write, AccessRecord later, AccessRecord earlier,
               u32 earlierBlock) {
  if (earlier.time() == 0) return true;
  if (earlier.strength() != Strength::Plain && later.strength() != Strength::Plain) return true;
  if (earlierBlock != static_cast<u32>(write.moment.block)) return write.followsOtherBlocks;
  return earlier.thread() == later.thread() ||
         earlier.time() < (earlier.warp() == later.warp() ? write.warpHorizon : write.blockHorizon);
}

}  // namespace

bool GlobalWriter::apply(const GlobalWrite& write, Findings& findings, const Row* thirds,
                         Row* previous) {
  const Instruction& instruction = *write.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  const u64 mask = lowBits(u64{8} * bytes);
  Mode mode = instruction.mode;
  // In global memory, and only there, a float atomic flushes subnormals.
  mode.flushSubnormals = mode.type == kF32;
  const Region* region = nullptr;
  History* history = nullptr;
  u64 changed = 0;
  for (const int lane : Lanes(write.lanes)) {
    if (region == nullptr || write.addresses[lane] - region->base >= region->bytes) {
      region = plan_->memory->near(write.addresses[lane]);
      history = plan_->checked ? &historyOf(*region, bytes) : nullptr;
    }
    const u64 offset = write.addresses[lane] - region->base;
    const u64 old = readBytes(&region->data[offset], bytes);
    u64 value = write.values[lane];
    if (instruction.update != nullptr) {
      value = instruction.update({old, value, thirds != nullptr ? (*thirds)[lane] : 0}, mode);
      if (previous != nullptr) (*previous)[lane] = old;
      const bool usesOld = mode.variant != 1 || previous != nullptr;
      if (plan_->checked && usesOld &&
          readBytes(&region->states[offset], bytes) != (kAllWritten & mask))
        reportUnwritten(write, lane, *region, findings);
    }
    changed |= (old ^ value) & mask;
    writeBytes(&region->data[offset], value, bytes);
    writeBytes(&region->states[offset], statesFor(write.undefined[lane]), bytes);
    if (history != nullptr) checkRace(write, lane, *region, *history, findings);
  }
  return changed != 0;
}

GlobalWriter::History& GlobalWriter::historyOf(const Region& region, u32 bytes) {
  History& history = histories_[&region];
  const int shift = std::countr_zero(bytes);
  const bool exists = history.records.data() != nullptr;
  if (exists && history.cellShift <= shift) return history;
  const u64 cells = region.bytes >> shift;
  History finer{shift, ZeroedArray<AccessRecord>(cells), ZeroedArray<u32>(cells)};
  for (u64 cell = 0; exists && cell < cells; ++cell) {
    const u64 coarse = cell >> (history.cellShift - shift);
    if (history.records[coarse].time() == 0) continue;
    finer.records[cell] = history.records[coarse];
    finer.blocks[cell] = history.blocks[coarse];
  }
  return history = std::move(finer);
}

void GlobalWriter::checkRace(const GlobalWrite& write, int lane, const Region& region,
                             History& history, Findings& findings) const {
  const u32 bytes = write.instruction->mode.type.bytes();
  const AccessRecord later = write.record.inLane(lane);
  const u64 first = (write.addresses[lane] - region.base) >> history.cellShift;
  for (u64 cell = first; cell < first + (bytes >> history.cellShift); ++cell) {
    const AccessRecord earlier = std::exchange(history.records[cell], later);
    const u32 block = std::exchange(history.blocks[cell], static_cast<u32>(write.moment.block));
    if (isOrdered(write, later, earlier, block)) continue;
    findings.add({Findings::Check::GlobalRace, later.site(), earlier.site()}, write.moment, [&] {
      const QString text =
          QString(
              "%1 writes %2%3, and %4 writes it%5, with nothing to order them. Which value stays "
              "is a matter of chance on a GPU.")
              .arg(plan_->who(later.thread(), write.moment.block),
                   elementName(region, write.addresses[lane], bytes), plan_->onLine(later.site()),
                   plan_->who(earlier.thread(), block), plan_->onLine(earlier.site()));
      return Fault{Fault::Kind::Race, sentence(text), plan_->lineOf(later.site()),
                   plan_->lineOf(earlier.site()), true};
    });
  }
}

void GlobalWriter::reportUnwritten(const GlobalWrite& write, int lane, const Region& region,
                                   Findings& findings) const {
  const AccessRecord record = write.record.inLane(lane);
  findings.add({Findings::Check::UndefinedAtomic, record.site()}, write.moment, [&] {
    const QString text =
        QString("%1 updates %2 atomically, but nothing has given it a first value.")
            .arg(plan_->who(record.thread(), write.moment.block),
                 elementName(region, write.addresses[lane], write.instruction->mode.type.bytes()));
    return Fault{Fault::Kind::Uninitialised, sentence(text), plan_->lineOf(record.site())};
  });
}

}  // namespace kernelpad::sim
