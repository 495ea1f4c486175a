#include "core/sim/machine/addresses.h"

#include "core/base/units.h"
#include "core/sim/machine/definedness.h"

namespace kernelpad::sim {
namespace {

/// The one thing that an address can belong to, whether or not it lies within it.
struct Window {
  Space space = Space::Other;
  u64 base = 0;
  u64 bytes = 0;
  u8* data = nullptr;
  u8* states = nullptr;
  const QString* name = nullptr;
  u64 elementBytes = 0;
};

Window sharedWindow(const Step& step, u64 address) {
  const Plan& plan = step.plan();
  const int slotBits = plan.program->symbols().sharedSlotBits();
  for (const auto& [variable, offset] : plan.kernel->shared) {
    if ((address - layout::kSharedWindow) >> slotBits != variable->address >> slotBits) continue;
    const bool dynamic = variable->kind == SharedVariable::Kind::Dynamic;
    ScratchBytes& shared = step.block.shared;
    return {Space::Shared,
            layout::kSharedWindow + variable->address,
            dynamic ? plan.dynamicSharedBytes : variable->bytes,
            shared.data.data() + offset,
            shared.states.data() + offset,
            &variable->name};
  }
  return {};
}

Window windowAt(const Step& step, int lane, u64 address) {
  const u64 slot = layout::slotOf(address);
  if (slot == layout::kSharedSlot) return sharedWindow(step, address);
  if (slot == layout::kLocalSlot) {
    ScratchBytes& stack = step.warp.stacks[lane];
    // The gap that aligns a frame with no stack of its own is not allocated.
    const u64 bytes = std::min<u64>(step.frame.stackEnd(), stack.data.size());
    return {Space::Local, layout::kStackBase, bytes, stack.data.data(), stack.states.data()};
  }
  if (slot == layout::kParameterSlot) {
    ScratchBytes& arguments = step.block.arguments;
    return {Space::Parameter, layout::kParameterBase, arguments.data.size(), arguments.data.data(),
            arguments.states.data()};
  }
  const Region* region = step.plan().memory->near(address);
  if (region == nullptr || address - region->base + layout::kReach > 2 * layout::kReach) return {};
  return {slot % 2 == 0 ? Space::Global : Space::Constant,
          region->base,
          region->bytes,
          region->data.data(),
          region->states.data(),
          &region->name,
          region->elementBytes};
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

QString strayText(const Step& step, const Window& window, u64 address, const Reach& reach) {
  const auto offset = static_cast<i64>(address - window.base);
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
  if (layout::slotOf(address) == layout::kSharedSlot)
    return "far outside the block's shared arrays.";
  if (address < (u64{1} << 20))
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

/// The window for an access, which ends the launch unless the access is sound.
Window checkedWindow(const Step& step, int lane, u64 address, const Reach& reach, u64 alignment) {
  const Window window = windowAt(step, lane, address);
  if (window.bytes < reach.bytes || address - window.base > window.bytes - reach.bytes)
    step.fail(Fault::Kind::OutOfBounds, lane,
              verbOf(reach) + strayText(step, window, address, reach));
  if (address % alignment != 0)
    step.fail(
        Fault::Kind::Misaligned, lane,
        verbOf(reach) + QString("%1 bytes at %2, an address that is %3 past a multiple of %4. Such "
                                "an access must be aligned to its size.")
                            .arg(reach.bytes)
                            .arg(placeName(step, address, reach.unit),
                                 units::counted(static_cast<i64>(address % alignment), "byte"))
                            .arg(alignment));
  if (!allows(window, reach))
    step.fail(Fault::Kind::OutOfBounds, lane,
              verbOf(reach) + placeName(step, address, reach.unit) +
                  (allows(window, {.writes = reach.writes})
                       ? " through a pointer to another kind of memory."
                       : ", which kernels can only read."));
  return window;
}

void locateGeneric(const Step& step, const Reach& reach, Located& located) {
  const u64 alignment = reach.alignment != 0 ? reach.alignment : reach.bytes;
  located.global = located.shared = 0;
  for (Mask left = step.lanes; left != 0;) {
    const int first = firstLane(left);
    const Window window = checkedWindow(step, first, located.addresses[first], reach, alignment);
    const u64 last = window.bytes - reach.bytes;
    const Mask before = left;
    for (const int lane : Lanes(window.space == Space::Local ? laneBit(first) : left)) {
      const u64 offset = located.addresses[lane] - window.base;
      if (offset > last || (offset & (alignment - 1)) != 0) break;
      located.data[lane] = window.data + offset;
      located.states[lane] = window.states + offset;
      left &= left - 1;
    }
    if (window.space == Space::Global) located.global |= before & ~left;
    if (window.space == Space::Shared) located.shared |= before & ~left;
  }
}

void makeGeneric(const Row& bases, u64 baseMask, u64 offset, Space space,
                 Row& __restrict addresses) {
  const u64 mask = space == Space::Shared ? lowBits(32) : ~u64{0};
  const u64 window = space == Space::Shared ? layout::kSharedWindow : 0;
  for (int lane = 0; lane < kLanes; ++lane)
    addresses[lane] = (((bases[lane] & baseMask) + offset) & mask) + window;
}

}  // namespace

void locate(const Step& step, Operand base, u64 offset, const Reach& reach, Located& located) {
  requireDefined(step, base, "in an address");
  makeGeneric(step.read(base), lowBits(base.bits), offset, reach.space, located.addresses);
  locateGeneric(step, reach, located);
}

void locate(const Step& step, const Row& bases, const Reach& reach, Located& located) {
  makeGeneric(bases, ~u64{0}, 0, reach.space, located.addresses);
  locateGeneric(step, reach, located);
}

QString placeName(const Step& step, u64 address, u32 unit) {
  const Window window = windowAt(step, 0, address);
  if (window.name == nullptr)
    return window.space == Space::Local ? "a local variable" : "a parameter";
  const QString shared = window.space == Space::Shared ? "shared " : "";
  if (window.elementBytes == 0 && window.bytes == unit) return shared + *window.name;
  return shared + elementName(*window.name, static_cast<i64>(address - window.base),
                              window.elementBytes != 0 ? window.elementBytes : unit);
}

}  // namespace kernelpad::sim
