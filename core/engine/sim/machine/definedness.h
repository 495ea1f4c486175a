#pragma once

#include <functional>

#include "core/engine/sim/machine/step.h"

/// Follows undefined bits from memory that nothing wrote, and reports them only where they matter:
/// correct code copies padding, and loads values that it then discards.
namespace kernelpad::sim {

/// Writes the result of a Compute step, with the undefined bits that its sources give it.
void writeWithTaints(const Step& step, const Row& result);

/// `use` ends the sentence "It uses the value ...".
void reportUndefined(const Step& step, int lane, const Origin& origin, const char* use);

/// Warns once of each source variable, or else of each site. `describe` gives the message.
void reportUnset(const Step& step, int lane, u32 variable, u32 site,
                 const std::function<QString()>& describe);

/// Reports an operand that has undefined bits, which from then on counts as defined.
inline void requireDefined(const Step& step, Operand operand, const char* use) {
  const Mask tainted = step.frame.taints.lanes(operand) & step.lanes;
  if (tainted == 0) return;
  reportUndefined(step, firstLane(tainted),
                  step.frame.taints.of(operand, firstLane(tainted)).origin, use);
  step.frame.taints.clear(operand, tainted);
}

/// What a lane loads from bytes in these states.
Taint loadedTaint(const Step& step, int lane, u64 address, const u8* states, u32 bytes);
/// Marks the undefined bytes of a value stored to shared memory or a stack.
void storeTaint(const Step& step, int lane, u64 address, u8* states, u32 bytes, const Taint& taint);
/// A bit for each byte that has undefined bits.
u8 undefinedBytes(const Taint& taint, u32 bytes);

}  // namespace kernelpad::sim
