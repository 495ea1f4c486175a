#include "core/engine/sim/machine/heap_calls.h"

#include "core/engine/sim/machine/accesses.h"

namespace kernelpad::sim {
namespace {

u64 addressOfCallSlot(const Step& step, const Slot& slot) {
  return layout::kStackBase + step.frame.stackOffset + slot.offset;
}

u64 onlyArgument(const Step& step, int lane, const char* use) {
  return readFor(step, lane, addressOfCallSlot(step, step.instruction.call->arguments[0]), 8, use);
}

/// All blocks share the heap, so only one that has its turn may change it.
void claimHeap(const Step& step) {
  if (step.block.effects->runsAhead()) throw NeedsTurn{};
  step.block.progressed = true;
}

u64 newHeapBlock(const Step& step, int lane, u64 bytes, const QString& name) {
  const Region& region = *step.plan().heap;
  if (!region.heap->hasRoomFor(bytes)) return 0;
  const std::optional<u64> offset = region.heap->allocate(bytes, name);
  if (!offset) {
    Fault fault = step.faultOf(Fault::Kind::Unsupported, lane,
                               "calls malloc when the simulator's heap is used up. It never gives "
                               "out the same memory twice in one launch.");
    fault.tooLarge = true;
    throw Fatal{fault};
  }
  std::fill_n(&region.states[*offset], bytes, Unwritten);
  return region.base + *offset;
}

}  // namespace

void allocateFromHeap(const Step& step) {
  claimHeap(step);
  const QString name = "(malloc" + step.plan().onLine(step.site) + ')';
  for (const int lane : Lanes(step.lanes)) {
    const u64 address =
        newHeapBlock(step, lane, onlyArgument(step, lane, "as the size for malloc"), name);
    for (const Slot& result : step.instruction.call->results) {
      Located to;
      locate(step.with(laneBit(lane)), broadcast(addressOfCallSlot(step, result)),
             {Space::Local, 8, 8, true}, to);
      writeBytes(to.data(lane), address, 8);
      writeBytes(to.states(lane), kAllWritten, 8);
    }
  }
}

void returnToHeap(const Step& step) {
  claimHeap(step);
  const Region* region = step.plan().heap;
  for (const int lane : Lanes(step.lanes)) {
    const u64 address = onlyArgument(step, lane, "as the pointer to free");
    if (address == 0) continue;
    const Heap::Block* block =
        region != nullptr ? region->heap->near(address - region->base) : nullptr;
    if (block == nullptr || region->base + block->offset != address)
      step.fail(Fault::Kind::OutOfBounds, lane, "frees a pointer that malloc did not return.");
    if (block->freed)
      step.fail(Fault::Kind::OutOfBounds, lane, "frees " + block->name + " a second time.");
    region->heap->release(*block);
  }
}

}  // namespace kernelpad::sim
