#include "core/engine/sim/machine/handover.h"

#include "core/engine/sim/machine/cluster.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kWordBytes = 4;

/// Visits each word that the access touches, with the signals that other blocks share there.
template <class Visit>
void forEachWord(const Step& step, const Located& located, Visit visit) {
  u64 last = 0;
  for (const int lane : Lanes(located.global | located.shared)) {
    u64 address = located.addresses[lane];
    if (std::exchange(last, address) == address) continue;
    Signals* launch = hasLane(located.global, lane) ? &step.block.effects->global->sent() : nullptr;
    if (launch == nullptr && step.block.async != nullptr) {
      launch = &step.block.cluster->flags;
      address = layout::inBlock(address, ownerOf(step, address).rank);
    }
    for (u64 word = address - address % kWordBytes; word < address + step.instruction.access.bytes;
         word += kWordBytes)
      visit(word, launch);
  }
}

bool isExchange(const Instruction& instruction) {
  return instruction.action == Action::Atomic && instruction.mode.variant == 1;
}

/// grid.sync() adds to a counter whose top bit flips when all blocks have come. Those that wait
/// hear only of what was sent up to then, and not of what a quick block sends for the next
/// grid.sync().
void pollGridBarrier(const Step& step, const Located& located, const Row& seen) {
  const int lane = firstLane(step.lanes);
  const u64 counter = located.addresses[lane];
  const u64 atFlip = counter + kWordBytes;
  Signals& sent = step.block.effects->global->sent();
  if (step.instruction.action != Action::Atomic)
    step.block.ordering.causality().receive(step.warp.index, atFlip, step.instruction.access,
                                            &sent);
  else if (((readBytes(located.data(lane), step.instruction.access.bytes) ^ seen[lane]) >> 31 &
            1U) != 0)
    sent[atFlip] = Signal(sent[counter]);
}

}  // namespace

void fence(const Step& step) {
  if (!step.plan().checked) return;
  step.block.ordering.release(step.warp.index);
  step.block.ordering.causality().fence(step.warp.index, step.instruction.access.blockScope);
}

void beginSignal(const Step& step, const Located& located) {
  if (!step.plan().checked) return;
  const Access& access = step.instruction.access;
  const int warp = step.warp.index;
  Causality& causality = step.block.ordering.causality();
  if (access.releases) step.block.ordering.release(warp);
  // An asynchronous kernel's shared memory is judged by causality too.
  if (access.semantics >= Semantics::Release ||
      (access.releases && located.shared != 0 && step.block.async != nullptr))
    causality.fence(warp, access.blockScope);
  causality.dropLocks(warp, step.lanes, located.addresses);
  if (!causality.hasReleased(warp)) return;
  if (located.global != 0 && step.block.effects->runsAhead()) throw NeedsTurn{};
  forEachWord(step, located,
              [&](u64 word, Signals* launch) { causality.send(warp, word, access, launch); });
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
  warp.polledGrid = located.global == step.lanes &&
                    located.pieces().front().region == step.plan().workspace.get();
  if (warp.polledGrid) {
    pollGridBarrier(step, located, seen);
    return;
  }
  Causality& causality = step.block.ordering.causality();
  if (!causality.hasSignals(located.global != 0 ? &step.block.effects->global->sent() : nullptr) &&
      step.block.async == nullptr)
    return;
  forEachWord(step, located, [&](u64 word, const Signals* launch) {
    causality.receive(warp.index, word, step.instruction.access, launch);
  });
}

void noteLocking(const Step& step, const Located& located, const Row& previous) {
  const Instruction& instruction = step.instruction;
  const bool swaps = instruction.access.strength == Strength::CompareAndSwap;
  if (!step.plan().checked || instruction.access.use != Use::Wait ||
      (!swaps && !isExchange(instruction)))
    return;
  // A spin lock turns 0 into 1. Other swaps update a value, or claim a slot for a key.
  const Operand stored = instruction.sources[swaps ? 2 : 1];
  const u64 mask = instruction.mode.type.mask();
  for (const int lane : Lanes(step.lanes)) {
    const u64 expected = swaps ? step.source(1)[lane] : 0;
    if (((previous[lane] | expected) & mask) == 0 && (step.read(stored)[lane] & mask) == 1)
      step.block.ordering.causality().takeLock(step.warp.index, lane, located.addresses[lane],
                                               instruction.access);
  }
}

}  // namespace kernelpad::sim
