#pragma once

#include "core/hardware/ceilings.h"
#include "core/model/kernel_traits.h"

/// Which kinds of arithmetic a GPU has, and which ceiling holds for each.
namespace kernelpad {

/// Hopper's tensor cores reach their full rate only with instructions of this target.
constexpr int kHopper = 90;
constexpr const char* kHopperTarget = "sm_90a";

/// Null for a kind that has no ceiling. Code with no floating-point arithmetic has that of
/// integers.
const CeilingFigure* ceilingFigureOf(Arithmetic arithmetic);

/// The kind of a dense matrix product, by the type of its inputs as PTX names it, such as "bf16".
/// Many cards make FP16 sums twice as fast as the FP32 sums that the ceilings are of.
Arithmetic tensorArithmeticOf(const QString& inputs, bool sumsInHalf, int capability);

/// Whether a GPU of this capability has such units, and Kernelpad has the instructions that are
/// fastest on them.
bool isMeasurable(Ceilings::Figure Ceilings::* figure, int capability);

/// False for a measurement of release 0.2.0, which had FP32 and FP64 alone.
bool coversAllArithmetic(const Ceilings& measured);

/// Why `measured` lacks the figure, in a sentence or two.
QString whyUnmeasured(const CeilingFigure& figure, const Ceilings& measured, int capability);

}  // namespace kernelpad
