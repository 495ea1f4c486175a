#include "core/engine/sim/machine/accesses.h"

#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/global_traffic.h"
#include "core/engine/sim/machine/handover.h"
#include "core/engine/sim/machine/traffic.h"

namespace kernelpad::sim {
namespace {

void locateAccess(const Step& step, bool writes, Located& located) {
  const Instruction& instruction = step.instruction;
  const Access& access = instruction.access;
  const auto unit = static_cast<u32>(access.matrixRows ? 2 : instruction.mode.type.bytes());
  // A parameter is aligned only as its type is, however widely it is copied.
  const u32 alignment = access.space == Space::Parameter ? 1 : access.alignment;
  locate(step, instruction.sources[0], access.offset,
         {access.space, access.bytes, unit, writes, alignment}, located);
}

/// Fills every lane, from a whole access. Returns whether all of it had been written.
template <class Word>
bool gatherWhole(const Located& located, u32 offset, Row& values) {
  const u8* const data = located.allPieces[0].bytes.data + offset;
  const u8* const states = located.allPieces[0].bytes.states + offset;
  Word other = 0;
#pragma GCC unroll 32
  for (int lane = 0; lane < kLanes; ++lane) {
    const size_t at = located.offsets[lane];
    other |= static_cast<Word>(readBytes(states + at, sizeof(Word)) ^ kAllWritten);
    values[lane] = readBytes(data + at, sizeof(Word));
  }
  return other == 0;
}

/// Returns false if any of it may not have been written.
bool gather(const Located& located, Mask lanes, u32 offset, u32 bytes, Row& values) {
  static constexpr std::array kByWidth{gatherWhole<u8>, gatherWhole<u16>, gatherWhole<u32>,
                                       gatherWhole<u64>};
  if (located.whole) return kByWidth[std::countr_zero(bytes)](located, offset, values);
  for (const int lane : Lanes(lanes)) values[lane] = readBytes(located.data(lane) + offset, bytes);
  return false;
}

void loadComponent(const Step& step, const Located& located, u32 offset, Operand result) {
  const Type type = step.instruction.mode.type;
  const u32 bytes = type.bytes();
  Row apart;
  Row& values = step.lanes == kAllLanes ? step.frame.registers[result.index] : apart;
  const bool written = gather(located, step.lanes, offset, bytes, values);
  const bool extends = type.isSigned() && result.bits > type.bits;
  if (extends)
    for (const int lane : Lanes(step.lanes)) values[lane] = type.extend(values[lane]);
  if (step.lanes == kAllLanes)
    step.frame.taints.clear(result, step.lanes);
  else
    step.write(result, values);
  if (written || !step.plan().checked) return;
  for (const int lane : Lanes(step.lanes)) {
    Taint taint = loadedTaint(step, lane, located.addresses[lane] + offset,
                              located.states(lane) + offset, bytes);
    if (extends) taint.bits = type.extend(taint.bits);
    step.frame.taints.set(result, lane, taint);
  }
}

Mask lanesThatKeep(const Step& step, int part) {
  const Instruction& instruction = step.instruction;
  Mask lanes = hasLane(instruction.access.unusedParts, part) ? 0 : step.lanes;
  for (size_t index = 0; index < instruction.gates.size(); ++index) {
    const Gate gate = instruction.gates[index];
    if (gate.part != part) continue;
    const Mask holds = trueLanes(step.source(index + 1));
    lanes &= gate.keptIf ? holds : ~holds;
  }
  return lanes;
}

/// What the compiler loads only to make one wide access of several, or to save a branch, is no read
/// of the kernel's.
[[gnu::noinline]] void checkUsedParts(const Step& step, const Located& whole) {
  Located part = whole;
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  for (int index = 0; index < std::ssize(instruction.results); ++index) {
    if (const Mask lanes = lanesThatKeep(step, index); lanes != 0) {
      // A load with gates has one address, so no piece is left empty.
      part.global = whole.global & lanes;
      part.shared = whole.shared & lanes;
      for (int piece = 0; piece < whole.pieceCount; ++piece)
        part.allPieces[piece].lanes = whole.allPieces[piece].lanes & lanes;
      readGlobal(step, part, bytes);
      checkSharedRead(step, part, bytes, bytes);
    }
    for (u64& address : part.addresses) address += bytes;
    for (u32& offset : part.offsets) offset += bytes;
  }
}

/// A kernel's argument is the same in all lanes, and most kernels start by loading several.
bool loadArgument(const Step& step) {
  const Instruction& instruction = step.instruction;
  if (instruction.access.space != Space::Parameter ||
      instruction.sources[0].bank != Operand::Bank::Constant)
    return false;
  const std::vector<u8>& arguments = step.block.arguments.data;
  const u64 offset =
      step.source(0)[firstLane(step.lanes)] + instruction.access.offset - layout::kParameterBase;
  if (offset > arguments.size() || arguments.size() - offset < instruction.access.bytes)
    return false;
  const Type type = instruction.mode.type;
  const u8* data = &arguments[offset];
  for (const Operand& result : instruction.results) {
    const u64 value = readBytes(data, type.bytes());
    step.write(result, broadcast(type.isSigned() ? type.extend(value) : value));
    data += type.bytes();
  }
  return true;
}

/// Undefined bits may go to a buffer only as a copy of part of an element, which padding is.
void checkStoredTaints(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  Mask tainted = 0;
  for (const Operand& source : instruction.sources) tainted |= step.frame.taints.lanes(source);
  for (const int lane : Lanes(tainted & located.global)) {
    u64 undefined = 0;
    std::optional<Origin> origin;
    for (size_t index = 1; index < instruction.sources.size(); ++index) {
      const Taint taint = step.frame.taints.of(instruction.sources[index], lane);
      const u64 part = undefinedBytes(taint, bytes);
      undefined |= part << ((index - 1) * bytes);
      if (part != 0 && (!origin || taint.origin.computed)) origin = taint.origin;
    }
    if (!origin) continue;
    const Region& region = *step.plan().memory->near(located.addresses[lane]);
    const u64 element = region.elementBytes;
    bool matters = origin->computed || (origin->altered && region.numeric) ||
                   origin->cause != Origin::Cause::Unwritten;
    for (u64 first = 0; element > 0 && first + element <= instruction.access.bytes;
         first += element)
      matters = matters || ((undefined >> first) & lowBits(element)) == lowBits(element);
    if (matters) reportUndefined(step, lane, *origin, "for a result");
  }
}

/// Room for what each lane writes, one after another.
using LaneBytes = std::array<u8, size_t{16} * kLanes>;

template <u32 bytes>
void packWords(const Row& values, size_t stride, u8* to) {
  for (int lane = 0; lane < kLanes; ++lane) writeBytes(to + lane * stride, values[lane], bytes);
}

/// Puts a source's values, of the instruction's type, among each lane's bytes.
void packSource(const Step& step, size_t index, LaneBytes& packed) {
  static constexpr std::array kByWidth{packWords<1>, packWords<2>, packWords<4>, packWords<8>};
  const u32 bytes = step.instruction.mode.type.bytes();
  kByWidth[std::countr_zero(bytes)](step.source(index), step.instruction.access.bytes,
                                    &packed[(index - 1) * bytes]);
}

void storeGlobal(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  LaneBytes data;
  for (size_t index = 1; index < instruction.sources.size(); ++index) packSource(step, index, data);
  if (!step.frame.taints.any()) {
    writeGlobal(step, located, {data.data()});
    return;
  }
  checkStoredTaints(step, located);
  const size_t bytes = instruction.mode.type.bytes();
  LaneBytes states;
  states.fill(Written);
  for (size_t index = 1; index < instruction.sources.size(); ++index) {
    const Operand source = instruction.sources[index];
    for (const int lane : Lanes(step.frame.taints.lanes(source)))
      for (const int byte : Lanes(undefinedBytes(step.frame.taints.of(source, lane), bytes)))
        states[size_t{instruction.access.bytes} * lane + (index - 1) * bytes + byte] = Unwritten;
  }
  writeGlobal(step, located, {data.data(), states.data()});
}

/// Stores one component of some lanes of a piece. Returns those that changed something.
template <u32 bytes>
Mask scatter(const Offsets& offsets, Mask lanes, ByteView to, const Row& values) {
  Mask changed = 0;
  for (const int lane : Lanes(lanes)) {
    const size_t at = offsets[lane];
    const u64 value = values[lane] & lowBits(u64{8} * bytes);
    changed |= static_cast<Mask>(readBytes(to.data + at, bytes) != value) << lane;
    writeBytes(to.data + at, value, bytes);
    writeBytes(to.states + at, kAllWritten, bytes);
  }
  return changed;
}

/// To shared memory and stacks. Returns the lanes that changed something.
Mask storeScratch(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  static constexpr std::array kByWidth{scatter<1>, scatter<2>, scatter<4>, scatter<8>};
  Mask changed = 0;
  for (size_t index = 1; index < instruction.sources.size(); ++index) {
    const Operand source = instruction.sources[index];
    const size_t offset = (index - 1) * bytes;
    for (const Piece& piece : located.pieces())
      changed |= kByWidth[std::countr_zero(bytes)](
          located.offsets, piece.lanes & step.lanes,
          {piece.bytes.data + offset, piece.bytes.states + offset}, step.read(source));
    for (const int lane : Lanes(step.frame.taints.lanes(source) & step.lanes))
      storeTaint(step, lane, located.addresses[lane] + offset, located.states(lane) + offset, bytes,
                 step.frame.taints.of(source, lane));
  }
  return changed;
}

void updateScratch(const Step& step, const Located& located, Row& previous) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.access.bytes;
  // Unoptimised code passes on every result, so only the first pass knows whether one is used.
  const bool usesOld =
      instruction.mode.variant != 1 ||
      (!instruction.results.empty() && !step.plan().program->symbols().secondPass());
  for (const int lane : Lanes(step.lanes)) {
    if (step.plan().checked && usesOld) {
      const Taint taint =
          loadedTaint(step, lane, located.addresses[lane], located.states(lane), bytes);
      if (taint.bits != 0)
        reportUndefined(step, lane, taint.origin, "as the start of an atomic update");
    }
    previous[lane] = readBytes(located.data(lane), bytes);
    const u64 value = instruction.update(
        {previous[lane], step.source(1)[lane], step.source(2)[lane]}, instruction.mode);
    writeBytes(located.data(lane), value, bytes);
    writeBytes(located.states(lane), kAllWritten, bytes);
    if (readBytes(located.data(lane), bytes) != previous[lane]) step.block.progressed = true;
  }
}

}  // namespace

void load(const Step& step) {
  const Instruction& instruction = step.instruction;
  if (const Mask lanes = step.lanes & instruction.access.lanes; lanes != step.lanes) {
    if (lanes != 0) load(step.with(lanes));
    return;
  }
  if (loadArgument(step)) return;
  Located located;
  locateAccess(step, false, located);
  const bool polls = instruction.access.strength != Strength::Plain;
  if (polls) beginPoll(step, located);
  const u32 bytes = instruction.mode.type.bytes();
  countRead(step, located, instruction.access.bytes);
  if (instruction.access.unusedParts != 0 || !instruction.gates.empty()) {
    checkUsedParts(step, located);
  } else {
    readGlobal(step, located, instruction.access.bytes);
    checkSharedRead(step, located, instruction.access.bytes,
                    instruction.access.matrixRows ? 2 : bytes);
  }
  u32 offset = 0;
  for (const Operand& result : instruction.results) {
    loadComponent(step, located, offset, result);
    offset += bytes;
  }
  if (polls) endPoll(step, located, step.read(instruction.results.back()));
}

void store(const Step& step) {
  const Instruction& instruction = step.instruction;
  if (const Mask lanes = step.lanes & instruction.access.lanes; lanes != step.lanes) {
    if (lanes != 0) store(step.with(lanes));
    return;
  }
  Located located;
  locateAccess(step, true, located);
  if (instruction.access.strength != Strength::Plain) beginSignal(step, located);
  countWrite(step, located, instruction.access.bytes);
  if ((located.global | located.shared) != 0)
    step.warp.lastStore = {&instruction, step.site, step.lanes};
  if (located.global != 0) storeGlobal(step, located);
  if (located.global == step.lanes) return;
  const Mask changed = storeScratch(step.with(step.lanes & ~located.global), located);
  // Each call passes its parameters afresh, which gets a loop nowhere.
  if (changed != 0 && instruction.access.space != Space::Parameter) step.block.progressed = true;
  checkSharedWrite(step, located, instruction.access.bytes,
                   instruction.access.matrixRows ? 2 : instruction.mode.type.bytes(), ~changed);
}

void updateAtomically(const Step& step) {
  const Instruction& instruction = step.instruction;
  Located located;
  locateAccess(step, true, located);
  for (const size_t index : {1, 2})
    requireDefined(step, instruction.sources[index], "in an atomic update");
  countAtomic(step, located);
  const bool polls = !instruction.results.empty();
  if (polls) beginPoll(step, located);
  beginSignal(step, located);
  step.warp.lastStore = {&instruction, step.site, step.lanes};
  Row previous;
  if (located.global != 0) {
    LaneBytes operands;
    packSource(step, 1, operands);
    const bool swaps = instruction.access.strength == Strength::CompareAndSwap;
    writeGlobal(step, located, {operands.data()},
                {swaps ? &step.source(2) : nullptr, polls ? &previous : nullptr});
  }
  updateScratch(step.with(step.lanes & ~located.global), located, previous);
  checkSharedWrite(step, located, instruction.access.bytes, instruction.access.bytes, 0);
  if (!polls) return;
  noteLocking(step, located, previous);
  step.write(instruction.results[0], previous);
  endPoll(step, located, previous);
}

u64 readFor(const Step& whole, int lane, u64 address, u32 bytes, const char* use) {
  const Step step = whole.with(laneBit(lane));
  Located located;
  locate(step, broadcast(address), {Space::Generic, bytes, bytes}, located);
  readGlobal(step, located, bytes);
  checkSharedRead(step, located, bytes, bytes);
  const Taint taint = loadedTaint(step, lane, address, located.states(lane), bytes);
  if (taint.bits != 0 && step.plan().checked) reportUndefined(step, lane, taint.origin, use);
  return readBytes(located.data(lane), bytes);
}

}  // namespace kernelpad::sim
