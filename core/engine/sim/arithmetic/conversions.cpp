#include <algorithm>
#include <cmath>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace {

u64 largestOf(Type type) { return type.isSigned() ? type.topBit() - 1 : type.mask(); }
i64 smallestOf(Type type) { return type.isSigned() ? static_cast<i64>(-type.topBit()) : 0; }
bool isNegative(u64 extended, Type type) { return type.isSigned() && (extended >> 63) != 0; }

double wholeNumber(double value, Rounding rounding) {
  if (rounding == Rounding::Zero) return std::trunc(value);
  if (rounding == Rounding::Down) return std::floor(value);
  return rounding == Rounding::Up ? std::ceil(value) : std::nearbyint(value);
}

/// In a conversion, .ftz applies to .f32 values only.
double convertedValue(u64 bits, Mode m) {
  return m.from == kF32 ? operandValue(bits, m.from, m) : floatValue(bits, m.from);
}

u64 resize(Operands x, Mode m) { return m.type.extend(m.from.extend(x.a)); }

u64 resizeSaturated(Operands x, Mode m) {
  const u64 value = m.from.extend(x.a);
  if (isNegative(value, m.from)) return std::max(static_cast<i64>(value), smallestOf(m.type));
  return std::min(value, largestOf(m.type));
}

u64 integerToFloat(Operands x, Mode m) {
  const u64 value = m.from.extend(x.a);
  const bool negative = isNegative(value, m.from);
  const u64 bits = integerAsFloat(negative ? -value : value, negative, m.type, m.rounding);
  return m.saturate ? resultBits(floatValue(bits, m.type), m) : bits;
}

u64 wordToNearestSingle(Operands x, Mode m) {
  return std::bit_cast<u32>(static_cast<float>(static_cast<i64>(m.from.extend(x.a))));
}

u64 floatToInteger(Operands x, Mode m) {
  const double value = wholeNumber(convertedValue(x.a, m), m.rounding);
  if (std::isnan(value))
    return m.from.bits == 64 || m.type.bits == 64 ? m.type.extend(m.type.topBit()) : 0;
  if (value >= static_cast<double>(largestOf(m.type))) return largestOf(m.type);
  if (value <= static_cast<double>(smallestOf(m.type))) return smallestOf(m.type);
  return value < 0 ? static_cast<u64>(static_cast<i64>(value)) : static_cast<u64>(value);
}

u64 floatToFloat(Operands x, Mode m) {
  const double value = convertedValue(x.a, m);
  // cvt.rna cuts a NaN's low bits off, even where that leaves an infinity. With .satfinite it
  // then takes one step down, as from an infinity.
  if (std::isnan(value) && m.rounding == Rounding::NearestAway)
    return (x.a & m.type.mask() & ~lowBits(13)) - (m.finite ? u64{1} << 13 : 0);
  m.flushSubnormals = m.flushSubnormals && m.type == kF32;
  return resultBits(m.variant == 1 ? wholeNumber(value, m.rounding) : value, m);
}

u64 floatsToPair(Operands x, Mode m) {
  return (floatToFloat({x.a}, m) << m.type.bits) | floatToFloat({x.b}, m);
}

u64 pairToPair(Operands x, Mode m) { return floatsToPair({x.a >> m.from.bits, x.a}, m); }

}  // namespace

Arithmetic conversion(Mode mode) {
  if (mode.from.isFloat()) {
    if (!mode.type.isFloat()) return {activeLanes<floatToInteger>};
    if (mode.from.count == 2) return {activeLanes<pairToPair>};
    return {mode.type.count == 2 ? activeLanes<floatsToPair> : activeLanes<floatToFloat>};
  }
  if (mode.type == kF32 && mode.from.bits <= 32 && mode.rounding == Rounding::Nearest &&
      !mode.saturate)
    return {everyLane<wordToNearestSingle>};
  if (mode.type.isFloat()) return {activeLanes<integerToFloat>};
  if (mode.saturate) return {activeLanes<resizeSaturated>};
  return {everyLane<resize>, Spread::MovesOne};
}

}  // namespace kernelpad::sim
