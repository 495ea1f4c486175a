#include "core/engine/sim/machine/global_traffic.h"

namespace kernelpad::sim {
namespace {

SyncKind syncKindOf(const Instruction& instruction) {
  const Access& access = instruction.access;
  switch (access.strength) {
    case Strength::Plain:
      return SyncKind::Plain;
    case Strength::Volatile:
      return access.use == Use::Data ? SyncKind::Volatile : SyncKind::Synchronising;
    case Strength::CompareAndSwap:
      return SyncKind::CompareAndSwap;
    default:
      return instruction.action == Action::Atomic && instruction.results.empty()
                 ? SyncKind::Update
                 : SyncKind::Synchronising;
  }
}

bool observes(const Instruction& instruction) {
  const Access& access = instruction.access;
  if (access.strength == Strength::Volatile) return access.use == Use::Wait;
  return access.strength != Strength::Plain && !instruction.results.empty();
}

AccessStamp stampOf(const Step& step, Mask lanes, u32 bytes) {
  const Causality& causality = step.block.ordering.causality();
  AccessStamp made{{static_cast<u32>(step.block.index), causality.now()}, {}};
  made.who.thread = step.thread(0);
  made.who.sync = syncKindOf(step.instruction);
  made.who.blockScope = step.instruction.access.blockScope;
  made.who.hold = causality.holdOf(step.warp.index, lanes);
  made.who.subWord = bytes < 4;
  made.who.site = step.site < (1U << 15) ? step.site : 0;
  return made;
}

GlobalAccess accessOf(const Step& step, const Located& located, const Piece& piece, u32 bytes,
                      bool writes) {
  const bool oneThread = step.instruction.action == Action::Async;
  return {.instruction = &step.instruction,
          .region = piece.region,
          .lanes = piece.lanes,
          .bytes = bytes,
          .writes = writes,
          .observes = observes(step.instruction),
          .followsAPoll = step.block.polledGlobal,
          .oneThread = oneThread,
          .step = stampOf(step, piece.lanes, bytes).movedBy(oneThread ? firstLane(step.lanes) : 0),
          .moment = step.block.moment(),
          .past = step.block.ordering.causality().pastOf(step.warp.index),
          .offsets = located.offsets};
}

void journal(Effects& effects, GlobalAccess access, const Payload& payload) {
  if (effects.journal->bytes() > effects.mostJournalBytes) throw NeedsTurn{};
  effects.journal->add(std::move(access), payload);
}

}  // namespace

void readGlobal(const Step& step, const Located& located, u32 bytes) {
  if (located.global == 0) return;
  Effects& effects = *step.block.effects;
  for (const Piece& piece : located.pieces()) {
    if (piece.space != Space::Global || !effects.global->follows(*piece.region)) continue;
    // It would miss a write that is held in the journal.
    if (effects.runsAhead() && effects.footprint.add(located.addresses, piece.lanes, false))
      throw NeedsTurn{};
    if (!step.plan().checked) continue;
    GlobalAccess access = accessOf(step, located, piece, bytes, false);
    if (effects.runsAhead())
      journal(effects, std::move(access), {});
    else
      effects.global->perform(access, {}, {effects.findings});
  }
}

void writeGlobal(const Step& step, const Located& located, const Payload& payload,
                 const Exchange& exchange) {
  Effects& effects = *step.block.effects;
  for (const Piece& piece : located.pieces()) {
    if (piece.space != Space::Global) continue;
    if (effects.keepsFootprint) effects.footprint.add(located.addresses, piece.lanes, true);
    GlobalAccess access = accessOf(step, located, piece, step.instruction.access.bytes, true);
    if (effects.runsAhead()) {
      if (exchange.thirds != nullptr || !effects.global->follows(*piece.region)) throw NeedsTurn{};
      journal(effects, std::move(access), payload);
      step.block.progressed = true;
      continue;
    }
    effects.global->follow(*piece.region);
    if (effects.global->perform(access, payload, {effects.findings}, exchange))
      step.block.progressed = step.block.changedGlobal = true;
  }
}

}  // namespace kernelpad::sim
