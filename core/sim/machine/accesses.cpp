#include "core/sim/machine/accesses.h"

#include "core/sim/machine/definedness.h"
#include "core/sim/machine/traffic.h"

namespace kernelpad::sim {
namespace {

void locateAccess(const Step& step, bool writes, Located& located) {
  const Instruction& instruction = step.instruction;
  const Access& access = instruction.access;
  const auto unit = static_cast<u32>(access.matrixRows ? 2 : instruction.mode.type.bytes());
  // A parameter is aligned only as its type is, however widely it is copied.
  const u32 alignment = access.space == Space::Parameter ? 1 : 0;
  locate(step, instruction.sources[0], access.offset,
         {access.space, access.bytes, unit, writes, alignment}, located);
}

/// Returns whether all of it had been written.
template <u32 bytes>
bool gather(const Located& located, Mask lanes, u32 offset, Row& values) {
  u64 written = kAllWritten & lowBits(u64{8} * bytes);
  u64 other = 0;
  for (const int lane : Lanes(lanes)) {
    values[lane] = readBytes(located.data[lane] + offset, bytes);
    other |= readBytes(located.states[lane] + offset, bytes) ^ written;
  }
  return other == 0;
}

void loadComponent(const Step& step, const Located& located, u32 offset, Operand result,
                   Row& values) {
  static constexpr std::array kGather{gather<1>, gather<2>, gather<4>, gather<8>};
  const Type type = step.instruction.mode.type;
  const u32 bytes = type.bytes();
  const bool written = kGather[std::countr_zero(bytes)](located, step.lanes, offset, values);
  const bool extends = type.isSigned() && result.bits > type.bits;
  if (extends)
    for (const int lane : Lanes(step.lanes)) values[lane] = type.extend(values[lane]);
  step.write(result, values);
  if (written || !step.plan().checked) return;
  for (const int lane : Lanes(step.lanes)) {
    Doubt doubt = loadedDoubt(step, lane, located.addresses[lane] + offset,
                              located.states[lane] + offset, bytes);
    if (extends) doubt.bits = type.extend(doubt.bits);
    step.frame.doubts.set(result, lane, doubt);
  }
}

/// A kernel's argument is the same in all lanes, and most kernels start by loading several.
bool loadArgument(const Step& step) {
  const Instruction& instruction = step.instruction;
  if (instruction.access.space != Space::Parameter ||
      instruction.sources[0].bank != Operand::Bank::Constant)
    return false;
  Located located;
  const int lane = firstLane(step.lanes);
  locateAccess(step.with(laneBit(lane)), false, located);
  const Type type = instruction.mode.type;
  const u8* data = located.data[lane];
  for (const Operand& result : instruction.results) {
    const u64 value = readBytes(data, type.bytes());
    step.write(result, broadcast(type.isSigned() ? type.extend(value) : value));
    data += type.bytes();
  }
  return true;
}

/// Undefined bits may go to a buffer only as a copy of part of an element, which padding is.
void checkStoredDoubts(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  Mask doubtful = 0;
  for (const Operand& source : instruction.sources) doubtful |= step.frame.doubts.lanes(source);
  for (const int lane : Lanes(doubtful & located.global)) {
    u64 undefined = 0;
    std::optional<Origin> origin;
    for (size_t index = 1; index < instruction.sources.size(); ++index) {
      const Doubt doubt = step.frame.doubts.of(instruction.sources[index], lane);
      const u64 part = undefinedBytes(doubt, bytes);
      undefined |= part << ((index - 1) * bytes);
      if (part != 0 && (!origin || doubt.origin.computed)) origin = doubt.origin;
    }
    if (!origin) continue;
    const u64 element = step.plan().memory->near(located.addresses[lane])->elementBytes;
    bool matters = origin->computed || origin->cause != Origin::Cause::Unwritten;
    for (u64 first = 0; element > 0 && first + element <= instruction.access.bytes;
         first += element)
      matters = matters || ((undefined >> first) & lowBits(element)) == lowBits(element);
    if (matters) reportUndefined(step, lane, *origin, "for a result");
  }
}

void storeGlobal(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  if (step.frame.doubts.any()) checkStoredDoubts(step, located);
  GlobalWrite write = globalWrite(step, located);
  for (size_t index = 1; index < instruction.sources.size(); ++index) {
    const Operand source = instruction.sources[index];
    write.values = step.read(source);
    write.undefined = {};
    for (const int lane : Lanes(step.frame.doubts.lanes(source)))
      write.undefined[lane] = undefinedBytes(step.frame.doubts.of(source, lane), bytes);
    submit(step, write);
    for (u64& address : write.addresses) address += bytes;
  }
}

/// To shared memory and stacks. Returns the lanes that changed something.
Mask storeScratch(const Step& step, const Located& located) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.mode.type.bytes();
  const u64 mask = lowBits(u64{8} * bytes);
  Mask changed = 0;
  for (size_t index = 1; index < instruction.sources.size(); ++index) {
    const Operand source = instruction.sources[index];
    const Row& values = step.read(source);
    const size_t offset = (index - 1) * bytes;
    const Mask doubtful = step.frame.doubts.lanes(source);
    for (const int lane : Lanes(step.lanes)) {
      u8* data = located.data[lane] + offset;
      u8* states = located.states[lane] + offset;
      if (((readBytes(data, bytes) ^ values[lane]) & mask) != 0) changed |= laneBit(lane);
      writeBytes(data, values[lane], bytes);
      writeBytes(states, kAllWritten, bytes);
      if (hasLane(doubtful, lane))
        storeDoubt(step, lane, located.addresses[lane] + offset, states, bytes,
                   step.frame.doubts.of(source, lane));
    }
  }
  return changed;
}

void updateScratch(const Step& step, const Located& located, Row& previous) {
  const Instruction& instruction = step.instruction;
  const u32 bytes = instruction.access.bytes;
  const bool usesOld = instruction.mode.variant != 1 || !instruction.results.empty();
  for (const int lane : Lanes(step.lanes)) {
    if (step.plan().checked && usesOld) {
      const Doubt doubt =
          loadedDoubt(step, lane, located.addresses[lane], located.states[lane], bytes);
      if (doubt.bits != 0)
        reportUndefined(step, lane, doubt.origin, "as the start of an atomic update");
    }
    previous[lane] = readBytes(located.data[lane], bytes);
    const u64 value = instruction.update(
        {previous[lane], step.source(1)[lane], step.source(2)[lane]}, instruction.mode);
    writeBytes(located.data[lane], value, bytes);
    writeBytes(located.states[lane], kAllWritten, bytes);
    if (readBytes(located.data[lane], bytes) != previous[lane]) step.block.progressed = true;
  }
}

}  // namespace

void load(const Step& whole) {
  const Instruction& instruction = whole.instruction;
  const Step step = whole.with(whole.lanes & instruction.access.lanes);
  if (step.lanes == 0 || loadArgument(step)) return;
  Located located;
  locateAccess(step, false, located);
  const bool polls = instruction.access.strength != Strength::Plain;
  if (polls) beginPoll(step, located);
  noteGlobalRead(step, located);
  const u32 bytes = instruction.mode.type.bytes();
  countRead(step, located, instruction.access.bytes);
  checkSharedRead(step, located, instruction.access.bytes,
                  instruction.access.matrixRows ? 2 : bytes);
  Row values;
  u32 offset = 0;
  for (const Operand& result : instruction.results) {
    loadComponent(step, located, offset, result, values);
    offset += bytes;
  }
  if (polls) endPoll(step, located, values);
}

void store(const Step& step) {
  const Instruction& instruction = step.instruction;
  Located located;
  locateAccess(step, true, located);
  if (instruction.access.releases) step.block.ordering.release(step.warp.index);
  countWrite(step, located, instruction.access.bytes);
  if ((located.global | located.shared) != 0)
    step.warp.lastStore = {&instruction, step.site, step.lanes};
  if (located.global != 0) storeGlobal(step, located);
  if (located.global == step.lanes) return;
  const Mask changed = storeScratch(step.with(step.lanes & ~located.global), located);
  // Each call passes its parameters afresh, which gets a loop nowhere.
  if (changed != 0 && instruction.access.space != Space::Parameter) step.block.progressed = true;
  checkSharedWrite(step, located, instruction.access.bytes, instruction.mode.type.bytes(),
                   ~changed);
}

void updateAtomically(const Step& step) {
  const Instruction& instruction = step.instruction;
  Located located;
  locateAccess(step, true, located);
  for (const size_t index : {1, 2})
    requireDefined(step, instruction.sources[index], "in an atomic update");
  if (step.block.watcher != nullptr)
    step.block.watcher->onAccess(step, located, instruction.access.bytes, WarpAccess::Kind::Atomic);
  const bool polls = !instruction.results.empty();
  if (polls) beginPoll(step, located);
  if (instruction.access.releases) step.block.ordering.release(step.warp.index);
  step.warp.lastStore = {&instruction, step.site, step.lanes};
  Row previous;
  if (located.global != 0) {
    GlobalWrite write = globalWrite(step, located);
    write.values = step.source(1);
    const bool swaps = instruction.access.strength == Strength::CompareAndSwap;
    submit(step, write, swaps ? &step.source(2) : nullptr, polls ? &previous : nullptr);
  }
  updateScratch(step.with(step.lanes & ~located.global), located, previous);
  checkSharedWrite(step, located, instruction.access.bytes, instruction.access.bytes, 0);
  if (!polls) return;
  step.write(instruction.results[0], previous);
  endPoll(step, located, previous);
}

u64 readFor(const Step& whole, int lane, u64 address, u32 bytes, const char* use) {
  const Step step = whole.with(laneBit(lane));
  Located located;
  locate(step, broadcast(address), {Space::Generic, bytes, bytes}, located);
  noteGlobalRead(step, located);
  checkSharedRead(step, located, bytes, bytes);
  const Doubt doubt = loadedDoubt(step, lane, address, located.states[lane], bytes);
  if (doubt.bits != 0 && step.plan().checked) reportUndefined(step, lane, doubt.origin, use);
  return readBytes(located.data[lane], bytes);
}

}  // namespace kernelpad::sim
