#include <algorithm>
#include <cmath>
#include <limits>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace floats {
namespace {

enum class Basic : u8 { Add, Subtract, Multiply, Fused, Divide, Reciprocal, Root };

template <Basic basic, class T>
T evaluate(T a, T b, T c) {
  if constexpr (basic == Basic::Add) return a + b;
  if constexpr (basic == Basic::Subtract) return a - b;
  if constexpr (basic == Basic::Multiply) return a * b;
  if constexpr (basic == Basic::Fused) return std::fma(a, b, c);
  if constexpr (basic == Basic::Divide) return a / b;
  if constexpr (basic == Basic::Reciprocal) return 1 / a;
  if constexpr (basic == Basic::Root) return std::sqrt(a);
}

float single(u64 bits) { return std::bit_cast<float>(static_cast<u32>(bits)); }

template <Basic basic>
u64 plainSingle(Operands x, Mode /*m*/) {
  const float value = evaluate<basic>(single(x.a), single(x.b), single(x.c));
  return std::isnan(value) ? 0x7fffffffU : std::bit_cast<u32>(value);
}

template <Basic basic>
u64 modifiedSingle(Operands x, Mode m) {
  if (m.flushSubnormals) x = {flushed(x.a, kF32), flushed(x.b, kF32), flushed(x.c, kF32)};
  double value = single(plainSingle<basic>(x, m));
  // It may have been rounded up as a subnormal, which .ftz does not do.
  if (m.flushSubnormals && std::fabs(value) == std::numeric_limits<float>::min()) {
    value = basic == Basic::Fused && m.rounding == Rounding::Nearest
                ? fusedForNarrowing(single(x.a), single(x.b), single(x.c))
                : evaluate<basic, double>(single(x.a), single(x.b), single(x.c));
  }
  return resultBits(value, m);
}

template <Basic basic>
u64 plainDouble(Operands x, Mode /*m*/) {
  const auto value = [](u64 bits) { return std::bit_cast<double>(bits); };
  return std::bit_cast<u64>(evaluate<basic>(value(x.a), value(x.b), value(x.c)));
}

template <Basic basic>
Arithmetic onHost(Mode mode) {
  if (mode.type == kF64) return {activeLanes<plainDouble<basic>>};
  if (mode.flushSubnormals || mode.saturate) return {activeLanes<modifiedSingle<basic>>};
  return {everyLane<plainSingle<basic>>};
}

/// Applies a function of single values to each value of a packed type.
template <Scalar function>
u64 packed(Operands x, Mode m) {
  if (m.type.count == 1) return function(x, m);
  return (function(x, m) & 0xffffU) | (function({x.a >> 16, x.b >> 16, x.c >> 16}, m) << 16);
}

double valueOf(u64 bits, Mode m) { return operandValue(bits, m.type, m); }

// A double is wide enough that a sum or product of 16-bit values is rounded as if only once.
u64 sum(Operands x, Mode m) { return resultBits(valueOf(x.a, m) + valueOf(x.b, m), m); }
u64 difference(Operands x, Mode m) { return resultBits(valueOf(x.a, m) - valueOf(x.b, m), m); }
u64 product(Operands x, Mode m) { return resultBits(valueOf(x.a, m) * valueOf(x.b, m), m); }

u64 fused(Operands x, Mode m) {
  return resultBits(fusedForNarrowing(valueOf(x.a, m), valueOf(x.b, m), valueOf(x.c, m)), m);
}

u64 magnitude(Operands x, Mode m) { return resultBits(std::fabs(valueOf(x.a, m)), m); }
u64 opposite(Operands x, Mode m) { return resultBits(-valueOf(x.a, m), m); }
u64 withSign(Operands x, Mode m) { return (x.a & m.type.topBit()) | (x.b & ~m.type.topBit()); }

/// A variant of 1 is .NaN: one NaN is enough to give NaN.
template <bool largest>
u64 extreme(Operands x, Mode m) {
  const double a = valueOf(x.a, m);
  const double b = valueOf(x.b, m);
  if (std::isnan(a)) return resultBits(m.variant == 1 ? a : b, m);
  if (std::isnan(b)) return resultBits(m.variant == 1 ? b : a, m);
  const bool below = a < b || (a == b && std::signbit(a));
  return resultBits(below == largest ? b : a, m);
}

/// The variant is a set of Relation.
u64 compare(Operands x, Mode m) {
  const double a = valueOf(x.a, m);
  const double b = valueOf(x.b, m);
  Relation relation = Unordered;
  if (a < b) relation = Less;
  if (a == b) relation = Equal;
  if (a > b) relation = Greater;
  return (m.variant & relation) != 0 ? 1 : 0;
}

/// The variant has a bit each for zero, subnormal, normal, infinite and NaN.
u64 classify(Operands x, Mode m) {
  const double value = valueOf(x.a, m);
  int kind = flushed(x.a, m.type) == x.a ? 2 : 1;
  if (value == 0) kind = 0;
  if (std::isinf(value)) kind = 3;
  if (std::isnan(value)) kind = 4;
  return (m.variant >> kind) & 1U;
}

// PTX bounds the error of an .approx instruction and no more. These give the nearest value.
double inverse(double a) { return 1 / a; }
double root(double a) { return std::sqrt(a); }
double inverseRoot(double a) { return 1 / std::sqrt(a); }
double sine(double a) { return std::sin(a); }
double cosine(double a) { return std::cos(a); }
double logarithm(double a) { return std::log2(a); }
double power(double a) { return std::exp2(a); }
double hyperbolicTangent(double a) { return std::tanh(a); }

template <double (*function)(double)>
u64 approximate(Operands x, Mode m) {
  if (m.type != kF64 || !m.flushSubnormals) return resultBits(function(valueOf(x.a, m)), m);
  // These forms see and give only the upper word.
  constexpr u64 kUpper = ~lowBits(32);
  const double value = function(valueOf(x.a & kUpper, m));
  return std::isnan(value) ? lowBits(63) & kUpper : resultBits(value, m) & kUpper;
}

u64 fullQuotient(Operands x, Mode m) { return resultBits(valueOf(x.a, m) / valueOf(x.b, m), m); }

/// It multiplies by the reciprocal, which is zero for a divisor above 2^126.
u64 fastQuotient(Operands x, Mode m) {
  const double divisor = valueOf(x.b, m);
  if (std::fabs(divisor) > 0x1p126)
    return resultBits(valueOf(x.a, m) * std::copysign(0.0, divisor), m);
  return fullQuotient(x, m);
}

constexpr NamedArithmetic kTable[] = {
    {"add", {activeLanes<packed<sum>>}},
    {"sub", {activeLanes<packed<difference>>}},
    {"mul", {activeLanes<packed<product>>}},
    {"fma", {activeLanes<packed<fused>>}},
    {"abs", {activeLanes<packed<magnitude>>}},
    {"neg", {activeLanes<packed<opposite>>}},
    {"min", {activeLanes<packed<extreme<false>>>}},
    {"max", {activeLanes<packed<extreme<true>>>}},
    {"copysign", {everyLane<withSign>}},
    {"<compare>", {activeLanes<compare>}},
    {"testp", {activeLanes<classify>}},
    {"rcp.approx", {activeLanes<approximate<inverse>>}},
    {"sqrt.approx", {activeLanes<approximate<root>>}},
    {"rsqrt.approx", {activeLanes<approximate<inverseRoot>>}},
    {"sin.approx", {activeLanes<approximate<sine>>}},
    {"cos.approx", {activeLanes<approximate<cosine>>}},
    {"lg2.approx", {activeLanes<approximate<logarithm>>}},
    {"ex2.approx", {activeLanes<packed<approximate<power>>>}},
    {"tanh.approx", {activeLanes<packed<approximate<hyperbolicTangent>>>}},
    {"div.approx", {activeLanes<fastQuotient>}},
    {"div.full", {activeLanes<fullQuotient>}},
};

}  // namespace
}  // namespace floats

Arithmetic hostArithmetic(std::string_view name, Mode mode) {
  using enum floats::Basic;
  if (mode.type != kF32 && mode.type != kF64) return {};
  if (name == "add") return floats::onHost<Add>(mode);
  if (name == "sub") return floats::onHost<Subtract>(mode);
  if (name == "mul") return floats::onHost<Multiply>(mode);
  if (name == "fma" || name == "mad") return floats::onHost<Fused>(mode);
  if (name == "div") return floats::onHost<Divide>(mode);
  if (name == "rcp") return floats::onHost<Reciprocal>(mode);
  if (name == "sqrt") return floats::onHost<Root>(mode);
  return {};
}

Arithmetic floatArithmetic(std::string_view name) { return findArithmetic(floats::kTable, name); }

}  // namespace kernelpad::sim
