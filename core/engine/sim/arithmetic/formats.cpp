#include "core/engine/sim/arithmetic/formats.h"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace kernelpad::sim {
namespace {

struct Format {
  int exponentBits;
  int fractionBits;
  /// Unused bits below the fraction.
  int padding = 0;
  /// Without one, the last exponent holds numbers too, and only its last value is a NaN.
  bool hasInfinity = true;

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  u64 exponentMask() const { return lowBits(exponentBits) << fractionBits; }
  /// The bits after those of the largest number.
  u64 infinity() const { return exponentMask() | (hasInfinity ? 0 : lowBits(fractionBits)); }
};

Format formatOf(Type type) {
  if (type.kind == Type::Kind::BrainFloat) return {8, 7};
  if (type.kind == Type::Kind::TensorFloat) return {8, 10, 13};
  if (type.kind == Type::Kind::E4M3) return {4, 3, 0, false};
  if (type.kind == Type::Kind::E5M2) return {5, 2};
  if (type.bits == 16) return {5, 10};
  return type.bits == 32 ? Format{8, 23} : Format{11, 52};
}

/// `rest` is what was cut off, as a fraction of 2^64.
bool roundsAway(Rounding rounding, bool negative, u64 kept, u64 rest) {
  constexpr u64 kHalf = u64{1} << 63;
  if (rounding == Rounding::Nearest) return rest > kHalf || (rest == kHalf && (kept & 1U) != 0);
  if (rounding == Rounding::NearestAway) return rest >= kHalf;
  return rest != 0 && rounding == (negative ? Rounding::Down : Rounding::Up);
}

/// The bits of significand * 2^exponent.
u64 encode(bool negative, u64 significand, int exponent, Type type, Rounding rounding) {
  const Format format = formatOf(type);
  const u64 sign = negative ? type.topBit() : 0;
  if (significand == 0) return sign;
  const int shift = std::countl_zero(significand);
  significand <<= shift;
  const int biased = exponent - shift + 63 + format.bias();
  const int dropped = 63 - format.fractionBits + std::max(0, 1 - biased);
  u64 kept = 0;
  u64 rest = dropped == 64 ? significand : 1;
  if (dropped < 64) {
    kept = significand >> dropped;
    rest = significand << (64 - dropped);
  }
  // The leading bit of a normal number adds the missing one to the exponent.
  u64 bits = (static_cast<u64>(std::max(biased - 1, 0)) << format.fractionBits) + kept;
  if (roundsAway(rounding, negative, kept, rest)) ++bits;
  if (bits >= format.infinity())
    bits = format.infinity() - (roundsAway(rounding, negative, 0, ~u64{0}) ? 0 : 1);
  return sign | (bits << format.padding);
}

double halfValue(u64 bits) {
  const u64 exponent = (bits >> 10) & 31U;
  const u64 fraction = bits & 1023U;
  const u64 widened = exponent == 31 ? 2047 : exponent + 1023 - 15;
  const double magnitude = exponent == 0
                               ? static_cast<double>(fraction) * 0x1p-24
                               : std::bit_cast<double>((widened << 52) | (fraction << 42));
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

}  // namespace

double floatValue(u64 bits, Type type) {
  if (type.bits == 64) return std::bit_cast<double>(bits);
  if (type.kind == Type::Kind::E5M2) return halfValue(bits << 8);
  // With its fields in a half's places, only the bias differs.
  if (type.kind == Type::Kind::E4M3)
    return (bits & 0x7fU) == 0x7f ? NAN
                                  : 256 * halfValue((bits & 0x80U) << 8 | (bits & 0x7fU) << 7);
  if (type.kind == Type::Kind::BrainFloat)
    bits <<= 16;
  else if (type.kind == Type::Kind::TensorFloat)
    bits &= ~lowBits(13);
  else if (type.bits == 16)
    return halfValue(bits);
  return std::bit_cast<float>(static_cast<u32>(bits));
}

u64 floatBits(double value, Type type, Rounding rounding) {
  const auto bits = std::bit_cast<u64>(value);
  if (type.bits == 64) return bits;
  if (type == kF32 && rounding == Rounding::Nearest && !std::isnan(value))
    return std::bit_cast<u32>(static_cast<float>(value));
  const Format format = formatOf(type);
  if (std::isnan(value)) return (type.topBit() - 1) & ~lowBits(format.padding);
  const bool negative = std::signbit(value);
  if (std::isinf(value))
    return (negative ? type.topBit() : 0) | (format.infinity() << format.padding);
  const int exponent = static_cast<int>((bits >> 52) & 2047U);
  const u64 significand = (bits & lowBits(52)) | (exponent != 0 ? u64{1} << 52 : 0);
  return encode(negative, significand, std::max(exponent, 1) - 1075, type, rounding);
}

u64 integerAsFloat(u64 magnitude, bool negative, Type type, Rounding rounding) {
  return encode(negative, magnitude, 0, type, rounding);
}

double leastNormalOf(Type type) { return std::ldexp(1.0, 1 - formatOf(type).bias()); }

u64 flushed(u64 bits, Type type) {
  const Format format = formatOf(type);
  return (bits & (format.exponentMask() << format.padding)) == 0 ? bits & type.topBit() : bits;
}

u64 resultBits(double value, Mode mode) {
  if (mode.saturate) value = value > 0 ? std::min(value, 1.0) : 0;
  if (mode.relu && value <= 0) value = 0;
  if (mode.finite) {
    const Format format = formatOf(mode.type);
    const double largest = floatValue((format.infinity() - 1) << format.padding, mode.type);
    if (std::fabs(value) > largest) value = std::copysign(largest, value);
  }
  const u64 bits = floatBits(value, mode.type, mode.rounding);
  if (!mode.flushSubnormals) return bits;
  // A GPU rounds as if the exponent had no floor, and flushes what is then below the least normal
  // number. Twice such a value is normal, so it rounds with every digit.
  const double leastNormal = leastNormalOf(mode.type);
  const double doubled = floatValue(floatBits(2 * value, mode.type, mode.rounding), mode.type);
  return std::fabs(doubled) < 2 * leastNormal ? bits & mode.type.topBit() : bits;
}

double fusedForNarrowing(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  if (!std::isfinite(sum)) return sum;
  // Rounds to odd: an inexact sum must not look like a tie to the next rounding.
  const double part = sum - product;
  const double error = (product - (sum - part)) + (c - part);
  if (error == 0 || (std::bit_cast<u64>(sum) & 1U) != 0) return sum;
  return std::nextafter(sum, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

void runRounded(Operation operation, const Inputs& in, Mode mode, Mask lanes, Row& result) {
  static constexpr int kHostModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  std::fesetround(kHostModes[static_cast<int>(mode.rounding)]);
  operation(in, mode, lanes, result);
  std::fesetround(FE_TONEAREST);
}

}  // namespace kernelpad::sim
