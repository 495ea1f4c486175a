#pragma once

#include "core/assembly/listing.h"
#include "core/model/readings.h"

/// Matches a GPU's readings with the instructions and source lines that they belong to.
namespace kernelpad {

struct MeasuredInstruction {
  AssemblyLine code;
  /// Every metric that was read for its kernel is there, if only as 0.
  Counts counts;

  int line() const { return code.sourceLine.value_or(0); }
  double operator[](Counter id) const { return counts[id].value_or(0); }
  /// Whether its opcode, without modifiers, is one of these.
  bool is(std::initializer_list<const char*> opcodes) const;
};

/// All of a kernel's instructions and labels, in order. It is empty if the kernel has no readings,
/// or if they do not fit its listing.
QList<MeasuredInstruction> measuredCode(const VariantReadings& readings, const Listing& kernel);

/// `listings` may be empty, and there are then only totals.
Profile profileOf(const VariantReadings& readings, const QList<Listing>& listings);

}  // namespace kernelpad
