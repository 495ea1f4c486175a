#pragma once

#include "core/engine/sim/arithmetic/operation.h"

/// Floating-point formats, and rounding into them without the host's help.
namespace kernelpad::sim {

/// Exact.
double floatValue(u64 bits, Type type);
/// Rounds once. A NaN becomes the format's canonical one, except in a double.
u64 floatBits(double value, Type type, Rounding rounding = Rounding::Nearest);
u64 integerAsFloat(u64 magnitude, bool negative, Type type, Rounding rounding);

double leastNormalOf(Type type);
/// A subnormal becomes a zero of the same sign.
u64 flushed(u64 bits, Type type);

/// An operand's value, after .ftz.
inline double operandValue(u64 bits, Type type, Mode mode) {
  return floatValue(mode.flushSubnormals ? flushed(bits, type) : bits, type);
}

/// A result's bits, after .sat, .relu, .satfinite, rounding and .ftz.
u64 resultBits(double value, Mode mode);

/// a * b + c for an exact product, such that rounding it to a narrower format rounds only once.
double fusedForNarrowing(double a, double b, double c);

/// Runs an operation with the host's floating-point unit set to the mode's rounding.
void runRounded(Operation operation, const Inputs& in, Mode mode, Mask lanes, Row& result);

}  // namespace kernelpad::sim
