#pragma once

#include "core/engine/sim/code/instruction.h"
#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {

/// What an Action::Inspect step looks at, which is its mode's variant. A check that only some code
/// needs is decoded into such a step, and so costs other code nothing.
enum class Inspection : u8 {
  /// Its source is about to divide an integer.
  Divisor,
  /// Sources: the address and the stride of a wmma fragment. The access's bytes are the alignment
  /// that each row needs, and the type is that of an element.
  FragmentRows,

  /// The rest are for the second pass.
  /// Its result may be read before it is written. The access's offset is the variable's number.
  UnsetRegister,
  /// It has the access that follows, and gives its address without a tag. Its second source may be
  /// a tag that the address lacks.
  TaggedRead,
  TaggedWrite,
  /// The access's offset is an index into the annotations' suspects.
  Suspect,
  /// Its source counts as defined from here on.
  Trust,
};

inline Instruction inspection(Inspection what, Type type = {}) {
  return {.action = Action::Inspect, .mode = {.type = type, .variant = static_cast<u32>(what)}};
}

/// Variables are numbered by their index among the module's source variables, plus 1.
constexpr u32 kNoVariable = 0;
/// Of a register that the debug information gives no name.
constexpr u32 kUnnamedVariable = ~u32{0};

/// In the second pass, a pointer to a local variable carries the variable's number in its high
/// bits, wherever arithmetic takes it.
namespace tag {

constexpr int kShift = layout::kSlotBits + 4;
constexpr u64 kPresent = u64{1} << 62;
constexpr u32 kLargest = (kPresent >> kShift) - 1;

constexpr u64 of(u32 variable) { return kPresent | (u64{variable} << kShift); }

constexpr u32 variableIn(u64 address) {
  const bool tagged =
      address / kPresent == 1 && layout::slotOf(address & lowBits(kShift)) == layout::kLocalSlot;
  return tagged ? static_cast<u32>(address >> kShift) & kLargest : kNoVariable;
}

constexpr u64 removed(u64 address) {
  return variableIn(address) != kNoVariable ? address & lowBits(kShift) : address;
}

}  // namespace tag
}  // namespace kernelpad::sim
