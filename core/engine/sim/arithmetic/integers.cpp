#include <algorithm>
#include <cmath>

#include "core/engine/sim/arithmetic/catalogue.h"
#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace integers {
namespace {

i64 signedValue(u64 value, Type type) { return static_cast<i64>(type.extend(value)); }

/// Maps values of the type to unsigned ones in the same order.
u64 ordered(u64 value, Type type) {
  return (value & type.mask()) ^ (type.isSigned() ? type.topBit() : 0);
}

bool less(u64 a, u64 b, Type type) { return ordered(a, type) < ordered(b, type); }
u64 clampToInt(i64 value) { return std::clamp<i64>(value, INT32_MIN, INT32_MAX); }

u64 add(Operands x, Mode /*m*/) { return x.a + x.b; }
u64 subtract(Operands x, Mode /*m*/) { return x.a - x.b; }
u64 negate(Operands x, Mode /*m*/) { return -x.a; }
u64 addSaturated(Operands x, Mode /*m*/) {
  return clampToInt(signedValue(x.a, kS32) + signedValue(x.b, kS32));
}
u64 subtractSaturated(Operands x, Mode /*m*/) {
  return clampToInt(signedValue(x.a, kS32) - signedValue(x.b, kS32));
}

// The third operand is the carry.
u64 addCarried(Operands x, Mode /*m*/) { return x.a + x.b + (x.c & 1U); }
u64 complement(Operands x, Mode /*m*/) { return ~x.a; }

u64 carryOut(Operands x, Mode m) {
  const u64 sum = addCarried(x, m);
  return (((x.a & x.b) | ((x.a | x.b) & ~sum)) >> (m.type.bits - 1)) & 1U;
}

// A missing third operand is zero, so each product serves mul and mad.
u64 productLow(Operands x, Mode /*m*/) { return x.a * x.b + x.c; }
u64 productWide(Operands x, Mode m) { return m.type.extend(x.a) * m.type.extend(x.b) + x.c; }

u64 productHigh(Operands x, Mode m) {
  if (m.type.bits < 64) return (productWide({x.a, x.b}, m) >> m.type.bits) + x.c;
  __extension__ using Wide = unsigned __int128;
  auto high = static_cast<u64>((Wide{x.a} * x.b) >> 64);
  if (m.type.isSigned()) high -= (x.a >> 63) * x.b + (x.b >> 63) * x.a;
  return high + x.c;
}

template <int shift>
u64 product24(Operands x, Mode m) {
  m.type.bits = 24;
  return (productWide({x.a, x.b}, m) >> shift) + x.c;
}

template <Scalar product>
u64 saturatedSum(Operands x, Mode m) {
  return addSaturated({product({x.a, x.b}, m), x.c}, m);
}

// PTX leaves division by zero to the machine, and NVIDIA's give all ones.
u64 quotient(Operands x, Mode m) {
  const u64 divisor = m.type.extend(x.b);
  if (divisor == 0) return ~u64{0};
  if (!m.type.isSigned()) return m.type.extend(x.a) / divisor;
  if (divisor == ~u64{0}) return -x.a;
  return signedValue(x.a, m.type) / signedValue(x.b, m.type);
}

u64 remainder(Operands x, Mode m) {
  return m.type.extend(x.b) == 0 ? ~u64{0} : x.a - quotient(x, m) * x.b;
}

u64 absolute(Operands x, Mode m) { return (x.a & m.type.topBit()) != 0 ? -x.a : x.a; }
u64 minimum(Operands x, Mode m) { return less(x.a, x.b, m.type) ? x.a : x.b; }
u64 maximum(Operands x, Mode m) { return less(x.a, x.b, m.type) ? x.b : x.a; }
u64 distance(Operands x, Mode m) { return maximum(x, m) - minimum(x, m) + x.c; }

/// The variant is a set of Relation.
u64 compare(Operands x, Mode m) {
  const u64 a = ordered(x.a, m.type);
  const u64 b = ordered(x.b, m.type);
  return (m.variant >> (static_cast<int>(a >= b) + static_cast<int>(a > b))) & 1U;
}

/// Sums `count` products of a's parts with b's bytes, from byte `first` on.
template <int count, int first>
u64 dotProduct(Operands x, Mode m) {
  m.type.bits = 32 / count;
  m.from.bits = 8;
  for (int i = 0; i < count; ++i)
    x.c += m.type.extend(x.a >> (i * m.type.bits)) * m.from.extend(x.b >> ((first + i) * 8));
  return x.c;
}

/// The distances between `count` packed parts. A variant of 1 sums them into the third operand.
template <int count>
u64 packedDistance(Operands x, Mode m) {
  m.type.bits = m.from.bits = 32 / count;
  u64 result = m.variant == 1 ? x.c : 0;
  for (int shift = 0; shift < 32; shift += m.type.bits) {
    const u64 part =
        std::abs(signedValue(x.a >> shift, m.type) - signedValue(x.b >> shift, m.from));
    result += m.variant == 1 ? part : (part & m.type.mask()) << shift;
  }
  return result;
}

u64 increment(Operands x, Mode m) { return less(x.a, x.b, m.type) ? x.a + 1 : 0; }
u64 decrement(Operands x, Mode m) {
  return m.type.extend(x.a) == 0 || less(x.b, x.a, m.type) ? x.b : x.a - 1;
}
u64 swapIfEqual(Operands x, Mode m) { return ((x.a ^ x.b) & m.type.mask()) == 0 ? x.c : x.a; }

u64 addFloats(Operands x, Mode m) {
  u64 result = 0;
  for (int shift = 0; shift < m.type.width(); shift += m.type.bits) {
    const double sum =
        operandValue(x.a >> shift, m.type, m) + operandValue(x.b >> shift, m.type, m);
    result |= resultBits(sum, m) << shift;
  }
  return result;
}

/// A NaN loses to a number, and -0 is less than 0.
template <bool largest>
u64 extremeHalves(Operands x, Mode m) {
  u64 result = 0;
  for (int shift = 0; shift < m.type.width(); shift += m.type.bits) {
    const double a = operandValue(x.a >> shift, m.type, m);
    const double b = operandValue(x.b >> shift, m.type, m);
    const bool below = a < b || (a == b && std::signbit(a));
    const bool second = std::isnan(a) || (!std::isnan(b) && below == largest);
    result |= resultBits(second ? b : a, m) << shift;
  }
  return result;
}

constexpr NamedArithmetic kTable[] = {
    {"add", {everyLane<add>, Spread::Upwards}},
    {"sub", {everyLane<subtract>, Spread::Upwards}},
    {"neg", {everyLane<negate>, Spread::Upwards}},
    {"add.sat", {activeLanes<addSaturated>}},
    {"sub.sat", {activeLanes<subtractSaturated>}},
    {"<add with carry>", {everyLane<addCarried>}},
    {"<complement>", {everyLane<complement>}},
    {"<carry of add>", {activeLanes<carryOut>}},

    {"mad.lo", {everyLane<productLow>, Spread::Upwards}},
    {"mad.wide", {everyLane<productWide>}},
    {"mad.hi", {activeLanes<productHigh>}},
    {"mad.hi.sat", {activeLanes<saturatedSum<productHigh>>}},
    {"mad24.lo", {activeLanes<product24<0>>}},
    {"mad24.hi", {activeLanes<product24<16>>}},
    {"mad24.hi.sat", {activeLanes<saturatedSum<product24<16>>>}},
    {"div", {activeLanes<quotient>}},
    {"rem", {activeLanes<remainder>}},
    {"abs", {everyLane<absolute>}},
    {"min", {everyLane<minimum>}},
    {"max", {everyLane<maximum>}},
    {"sad", {activeLanes<distance>}},
    {"<compare>", {everyLane<compare>}},
    {"dp4a", {activeLanes<dotProduct<4, 0>>}},
    {"dp2a.lo", {activeLanes<dotProduct<2, 0>>}},
    {"dp2a.hi", {activeLanes<dotProduct<2, 2>>}},
    {"vabsdiff2", {activeLanes<packedDistance<2>>}},
    {"vabsdiff4", {activeLanes<packedDistance<4>>}},
};

constexpr std::pair<std::string_view, Scalar> kAtomics[] = {
    {"add", add},
    {"min", minimum},
    {"max", maximum},
    {"inc", increment},
    {"dec", decrement},
    {"cas", swapIfEqual},
    {"exch", [](Operands x, Mode) { return x.b; }},
    {"and", [](Operands x, Mode) { return x.a & x.b; }},
    {"or", [](Operands x, Mode) { return x.a | x.b; }},
    {"xor", [](Operands x, Mode) { return x.a ^ x.b; }},
};

}  // namespace
}  // namespace integers

Arithmetic integerArithmetic(std::string_view name) {
  return findArithmetic(integers::kTable, name);
}

Scalar atomicUpdate(std::string_view name, Type type) {
  if (type.isFloat() && type.bits == 16 && name == "min") return integers::extremeHalves<false>;
  if (type.isFloat() && type.bits == 16 && name == "max") return integers::extremeHalves<true>;
  if (type.isFloat()) return name == "add" ? integers::addFloats : nullptr;
  for (const auto& [known, update] : integers::kAtomics)
    if (known == name) return update;
  return nullptr;
}

}  // namespace kernelpad::sim
