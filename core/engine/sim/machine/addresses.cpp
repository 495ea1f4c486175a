#include "core/engine/sim/machine/addresses.h"

#include "core/base/units.h"
#include "core/engine/sim/machine/cluster.h"
#include "core/engine/sim/machine/definedness.h"

namespace kernelpad::sim {
namespace {

/// An address below this is taken to come of a null pointer.
constexpr u64 kNearNull = u64{1} << 20;

/// The one thing that an address can belong to, whether or not it lies within it.
struct Window {
  Space space = Space::Other;
  u64 base = 0;
  u64 bytes = 0;
  /// The memory that holds it, and its offset there. In the stacks each lane adds a stride.
  ByteView storage{};
  u32 start = 0;
  u32 stride = 0;
  const QString* name = nullptr;
  u64 elementBytes = 0;
  const Region* region = nullptr;
  /// It was a block of the heap.
  bool freed = false;
};

[[gnu::noinline]] Window heapWindow(const Region& region, u64 address) {
  const Heap::Block* block = region.heap->near(address - region.base);
  if (block == nullptr) return {};
  return {.space = Space::Global,
          .base = region.base + block->offset,
          .bytes = block->freed ? 0 : block->bytes,
          .storage = {region.data.data(), region.states.data()},
          .start = static_cast<u32>(block->offset),
          .name = &block->name,
          .region = &region,
          .freed = block->freed};
}

Window windowOfShared(const Plan& plan, Block& owner, const SharedPlacement& placed, u64 address) {
  const SharedVariable& variable = *placed.variable;
  return {.space = Space::Shared,
          .base = layout::kSharedWindow + address,
          .bytes = variable.kind == SharedVariable::Kind::Dynamic ? plan.dynamicSharedBytes
                                                                  : variable.bytes,
          .storage = owner.shared.from(0),
          .start = static_cast<u32>(placed.offset),
          .name = &variable.name};
}

/// In an asynchronous kernel, where variables lie closer together: that of the nearest.
[[gnu::noinline]] Window clusterWindow(const Step& step, u64 address) {
  const Plan& plan = step.plan();
  const std::optional<u32> rank = layout::rankIn(address);
  if (rank >= plan.blocksTogether() || (address - layout::kSharedWindow) >> 32 != 0) return {};
  const u64 own = (rank ? layout::inOwnBlock(address) : address) - layout::kSharedWindow;
  Window nearest;
  u64 least = u64{1} << layout::kSharedOffsetBits;
  for (const SharedPlacement& placed : plan.kernel->shared) {
    const u64 start = placed.variable->address;
    const Window window = windowOfShared(plan, ownerOf(step, address), placed,
                                         rank ? layout::inBlock(start, *rank) : start);
    const u64 distance = own < start ? start - own : own - std::min(own, start + window.bytes);
    if (distance < least) std::tie(nearest, least) = std::pair(window, distance);
  }
  return nearest;
}

Window sharedWindow(const Step& step, u64 address) {
  if (step.block.async != nullptr) return clusterWindow(step, address);
  const Plan& plan = step.plan();
  const int slotBits = plan.program->symbols().sharedSlotBits();
  for (const SharedPlacement& placed : plan.kernel->shared)
    if ((address - layout::kSharedWindow) >> slotBits == placed.variable->address >> slotBits)
      return windowOfShared(plan, step.block, placed, placed.variable->address);
  return {};
}

Window windowAt(const Step& step, u64 address) {
  const u64 slot = layout::slotOf(address);
  if (slot == layout::kSharedSlot) return sharedWindow(step, address);
  if (slot == layout::kLocalSlot) {
    Stacks& stacks = step.warp.stacks;
    // The gap that aligns a frame with no stack of its own is not allocated.
    return {.space = Space::Local,
            .base = layout::kStackBase,
            .bytes = std::min<u64>(step.frame.stackEnd(), stacks.stride()),
            .storage = stacks[0],
            .stride = stacks.stride()};
  }
  if (slot == layout::kParameterSlot) {
    ScratchBytes& arguments = step.block.arguments;
    return {Space::Parameter, layout::kParameterBase, arguments.data.size(), arguments.from(0)};
  }
  const Region* region = step.plan().memory->near(address);
  if (region == nullptr || address - region->base + layout::kReach > 2 * layout::kReach) return {};
  if (region->heap) return heapWindow(*region, address);
  return {.space = layout::holdsConstants(slot) ? Space::Constant : Space::Global,
          .base = region->base,
          .bytes = region->bytes,
          .storage = {region->data.data(), region->states.data()},
          .name = &region->name,
          .elementBytes = region->elementBytes,
          .region = region,
          .freed = region->freed};
}

QString verbOf(const Reach& reach) { return reach.writes ? "writes " : "reads "; }

QString sizeText(const Window& window, u64 unit) {
  if (window.elementBytes != 0)
    return units::counted(static_cast<i64>(window.bytes / unit), "element");
  QString bytes = units::counted(static_cast<i64>(window.bytes), "byte");
  if (unit == 1) return bytes;
  return QString("%1: %2 of %3 bytes")
      .arg(bytes, units::counted(static_cast<i64>(window.bytes / unit), "element"))
      .arg(unit);
}

bool isDynamicShared(const Step& step, const Window& window) {
  const auto& shared = step.plan().kernel->shared;
  return window.space == Space::Shared &&
         shared.back().variable->kind == SharedVariable::Kind::Dynamic &&
         window.name == &shared.back().variable->name;
}

QString farSharedText(const Step& step, u64 address) {
  const std::optional<u32> rank = layout::rankIn(address);
  if (step.block.async == nullptr || !rank ||
      windowAt(step, layout::inOwnBlock(address)).name == nullptr)
    return "far outside the block's shared arrays.";
  return QString("the shared memory of the block of rank %1%2, but its cluster has %3.")
      .arg(*rank)
      .arg(rank == layout::kLargestRank ? " or more" : "",
           units::counted(step.plan().blocksTogether(), "block"));
}

QString strayText(const Step& step, const Window& window, u64 address, const Reach& reach) {
  const auto offset = static_cast<i64>(address - window.base);
  if (window.freed) return elementName(*window.name, offset, reach.unit) + " after it was freed.";
  if (window.name != nullptr) {
    const u64 unit = window.elementBytes != 0 ? window.elementBytes : reach.unit;
    // A wide access may start inside: name its first element that is outside.
    const bool straddles = offset >= 0 && static_cast<u64>(offset) < window.bytes;
    const QString element =
        elementName(*window.name, straddles ? static_cast<i64>(window.bytes) : offset, unit);
    const QString wide =
        straddles ? QString(" as part of an access of %1 bytes").arg(reach.bytes) : QString();
    if (isDynamicShared(step, window))
      return QString(
                 "%1%2, but the launch gives dynamic shared memory %3. Its size is the third value "
                 "in <<<...>>>.")
          .arg(element, wide, sizeText(window, unit));
    return QString("%1%2, but %3%4 has %5.")
        .arg(element, wide, window.space == Space::Shared ? "the shared array " : "", *window.name,
             sizeText(window, unit));
  }
  if (window.space == Space::Local)
    return QString("outside its local arrays: at byte %1 of their %2.")
        .arg(offset - static_cast<i64>(step.frame.stackOffset + step.frame.function->locals.offset))
        .arg(units::counted(static_cast<i64>(step.frame.function->locals.bytes), "byte"));
  if (window.space == Space::Parameter)
    return QString("outside the kernel's parameters: at byte %1 of their %2.")
        .arg(offset)
        .arg(units::counted(static_cast<i64>(window.bytes), "byte"));
  if (layout::slotOf(address) == layout::kSharedSlot) return farSharedText(step, address);
  if (address < kNearNull)
    return QString("through a null pointer, at address 0x%1.").arg(address, 0, 16);
  return QString("address 0x%1, which is in no buffer.").arg(address, 0, 16);
}

bool allows(const Window& window, const Reach& reach) {
  if (reach.writes && (window.space == Space::Constant || window.space == Space::Parameter))
    return false;
  if (reach.space == Space::Generic || reach.space == window.space) return true;
  // A device function's parameters are on the stack, and constant memory is a part of global.
  return (reach.space == Space::Parameter && window.space == Space::Local) ||
         (reach.space == Space::Global && window.space == Space::Constant);
}

QString alignmentRemedy(const Window& window, u64 alignment) {
  if (window.space != Space::Shared || window.base % alignment == 0) return {};
  return QString(" Declare %1 with __align__(%2).").arg(*window.name).arg(alignment);
}

/// Only the second pass keeps every local variable in memory, so it cannot judge their alignment.
bool isInRegisters(const Step& step, const Window& window) {
  return window.space == Space::Local && step.plan().program->symbols().secondPass();
}

/// The window for an access, which ends the launch unless the access is sound.
Window checkedWindow(const Step& step, int lane, u64 address, const Reach& reach, u64 alignment) {
  const Window window = windowAt(step, address);
  if (reach.writes && window.space == Space::Constant)
    failAsWritten(
        step, lane,
        "writes " + placeName(step, address, reach.unit) +
            ", but a kernel cannot write __constant__ memory. Make it __device__, or set it with " +
            (step.plan().inProgram ? "cudaMemcpyToSymbol." : "a //> fill line."));
  if (window.bytes < reach.bytes || address - window.base > window.bytes - reach.bytes) {
    const QString what = verbOf(reach) + strayText(step, window, address, reach);
    Fault fault = step.faultOf(Fault::Kind::OutOfBounds, lane, what);
    fault.asWritten = window.space == Space::Local || address < kNearNull;
    fault.address = address;
    throw Fatal{fault};
  }
  if (address % alignment != 0 && !isInRegisters(step, window))
    step.fail(
        Fault::Kind::Misaligned, lane,
        verbOf(reach) + QString("%1 bytes at %2, an address that is %3 past a multiple of %4. Such "
                                "an access must be aligned to its size.%5")
                            .arg(std::max<u64>(reach.bytes, alignment))
                            .arg(placeName(step, address, reach.unit),
                                 units::counted(static_cast<i64>(address % alignment), "byte"))
                            .arg(alignment)
                            .arg(alignmentRemedy(window, alignment)));
  if (!allows(window, reach))
    step.fail(Fault::Kind::OutOfBounds, lane,
              verbOf(reach) + placeName(step, address, reach.unit) +
                  (allows(window, {.writes = reach.writes})
                       ? " through a pointer to another kind of memory."
                       : ", which kernels can only read."));
  return window;
}

/// How a register's value becomes a generic address.
struct AddressRule {
  u64 baseMask;
  u64 offset;
  u64 spaceMask;
  u64 spaceBase;

  AddressRule(int bits, u64 added, Space space)
      : baseMask(lowBits(bits)),
        offset(added),
        spaceMask(lowBits(space == Space::Shared ? 32 : 64)),
        spaceBase(space == Space::Shared ? layout::kSharedWindow : 0) {}

  u64 of(u64 base) const { return (((base & baseMask) + offset) & spaceMask) + spaceBase; }
};

/// Fills in every lane's address and offset, and returns whether all are sound in this window.
bool placeInWindow(const Row& bases, const AddressRule& addressing, const Window& window, u32 bytes,
                   u64 alignment, Located& located) {
  return vectorised(
      [](const u64* from, const AddressRule* rule, const Window* within, u64 last, u64 lowMask,
         Located* __restrict to) {
        const AddressRule how = *rule;
        const u64 base = within->base;
        const u32 stride = within->stride;
        u32 start = within->start;
        u64 outside = last;
        u64 low = 0;
        for (int lane = 0; lane < kLanes; ++lane, start += stride) {
          const u64 address = how.of(from[lane]);
          to->addresses[lane] = address;
          to->offsets[lane] = static_cast<u32>(address - base) + start;
          outside |= (address - base) | (last - (address - base));
          low |= address;
        }
        return (outside >> 63) == 0 && (low & lowMask) == 0;
      },
      bases.data(), &addressing, &window, window.bytes - bytes, alignment - 1, &located);
}

[[gnu::noinline]] void locateLaneByLane(const Step& step, const Reach& reach, u64 alignment,
                                        Located& located) {
  located.global = located.shared = 0;
  located.pieceCount = 0;
  for (const int lane : Lanes(step.lanes)) {
    const u64 address = located.addresses[lane];
    const Window window = checkedWindow(step, lane, address, reach, alignment);
    located.offsets[lane] =
        static_cast<u32>(address - window.base) + window.start + lane * window.stride;
    located.add({window.space, laneBit(lane), window.storage, window.region});
  }
}

void locateAll(const Step& step, const Row& bases, const AddressRule& addressing,
               const Reach& reach, Located& located) {
  const u64 alignment = reach.alignment != 0 ? reach.alignment : reach.bytes;
  const u64 first = bases[firstLane(step.lanes)];
  // Idle lanes follow the first, so that no loop need ask which lanes take part.
  Row filled;
  if (step.lanes != kAllLanes) {
    fillLanes(filled, first);
    copyLanes(bases, step.lanes, filled);
  }
  const Window window = windowAt(step, addressing.of(first));
  located.whole = placeInWindow(step.lanes == kAllLanes ? bases : filled, addressing, window,
                                reach.bytes, alignment, located) &&
                  allows(window, reach);
  if (!located.whole) {
    locateLaneByLane(step, reach, alignment, located);
    return;
  }
  located.global = window.space == Space::Global ? step.lanes : 0;
  located.shared = window.space == Space::Shared ? step.lanes : 0;
  located.pieceCount = 1;
  located.allPieces[0] = {window.space, step.lanes, window.storage, window.region};
}

}  // namespace

void Located::add(const Piece& piece) {
  if (piece.space == Space::Global) global |= piece.lanes;
  if (piece.space == Space::Shared) shared |= piece.lanes;
  for (Piece& known : std::span(allPieces).first(pieceCount)) {
    if (known.bytes.data != piece.bytes.data) continue;
    known.lanes |= piece.lanes;
    return;
  }
  allPieces[pieceCount++] = piece;
}

[[gnu::flatten]] void locate(const Step& step, Operand base, u64 offset, const Reach& reach,
                             Located& located) {
  requireDefined(step, base, "in an address");
  locateAll(step, step.read(base), {base.bits, offset, reach.space}, reach, located);
}

void locate(const Step& step, const Row& bases, const Reach& reach, Located& located) {
  locateAll(step, bases, {64, 0, reach.space}, reach, located);
}

QString arrayName(const Step& step, u64 address) {
  const Window window = windowAt(step, address);
  return window.name != nullptr ? *window.name : QString();
}

void failAsWritten(const Step& step, int lane, const QString& what) {
  Fault fault = step.faultOf(Fault::Kind::OutOfBounds, lane, what);
  fault.asWritten = true;
  throw Fatal{fault};
}

QString placeName(const Step& step, u64 address, u32 unit) {
  const Window window = windowAt(step, address);
  if (window.name == nullptr)
    return window.space == Space::Local ? "a local variable" : "a parameter";
  const QString shared = window.space == Space::Shared ? "shared " : "";
  const Block& owner = ownerOf(step, address);
  const QString where = &owner == &step.block ? "" : " of " + step.plan().blockName(owner.index);
  if (window.elementBytes == 0 && window.bytes == unit) return shared + *window.name + where;
  return shared +
         elementName(*window.name, static_cast<i64>(address - window.base),
                     window.elementBytes != 0 ? window.elementBytes : unit) +
         where;
}

}  // namespace kernelpad::sim
