#pragma once

#include <functional>

#include "core/engine/sim/machine/step.h"

/// Follows undefined bits from memory that nothing wrote, and reports them only where they matter:
/// correct code copies padding, and loads values that it then discards.
namespace kernelpad::sim {

/// Writes the result of a Compute step, with the undefined bits that its sources give it.
void writeWithDoubts(const Step& step, const Row& result);

/// `use` ends the sentence "It uses the value ...".
void reportUndefined(const Step& step, int lane, const Origin& origin, const char* use);

/// Warns once of each source variable, or else of each site. `describe` gives the message.
void reportUnset(const Step& step, u32 variable, u32 site,
                 const std::function<QString()>& describe);

/// Reports an operand that has undefined bits, which from then on counts as defined.
inline void requireDefined(const Step& step, Operand operand, const char* use) {
  const Mask doubtful = step.frame.doubts.lanes(operand) & step.lanes;
  if (doubtful == 0) return;
  reportUndefined(step, firstLane(doubtful),
                  step.frame.doubts.of(operand, firstLane(doubtful)).origin, use);
  step.frame.doubts.clear(operand, doubtful);
}

/// What a lane loads from bytes in these states.
Doubt loadedDoubt(const Step& step, int lane, u64 address, const u8* states, u32 bytes);
/// Marks the undefined bytes of a value stored to shared memory or a stack.
void storeDoubt(const Step& step, int lane, u64 address, u8* states, u32 bytes, const Doubt& doubt);
/// A bit for each byte that has undefined bits.
u8 undefinedBytes(const Doubt& doubt, u32 bytes);

}  // namespace kernelpad::sim
