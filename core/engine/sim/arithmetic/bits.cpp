#include <algorithm>

#include "core/engine/sim/arithmetic/catalogue.h"

namespace kernelpad::sim {
namespace bitwise {
namespace {

constexpr u64 kNotFound = 0xffffffff;

u64 word(u64 value) { return static_cast<u32>(value); }
u64 joined(u64 low, u64 high) { return word(low) | (high << 32); }

u64 copy(Operands x, Mode /*m*/) { return x.a; }
u64 both(Operands x, Mode /*m*/) { return x.a & x.b; }
u64 either(Operands x, Mode /*m*/) { return x.a | x.b; }
u64 differing(Operands x, Mode /*m*/) { return x.a ^ x.b; }
u64 inverted(Operands x, Mode /*m*/) { return ~x.a; }
u64 isZero(Operands x, Mode m) { return (x.a & m.type.mask()) == 0 ? 1 : 0; }
u64 chosen(Operands x, Mode /*m*/) { return x.b ^ ((x.a ^ x.b) & -(x.c & 1U)); }

/// The fourth operand is the truth table.
u64 lookUp(Operands x, Mode /*m*/) {
  u64 result = 0;
  for (u32 row = 0; row < 8; ++row) {
    const auto term = [row](u64 value, u32 bit) { return (row & bit) != 0 ? value : ~value; };
    if (((x.d >> row) & 1U) != 0) result |= term(x.a, 4) & term(x.b, 2) & term(x.c, 1);
  }
  return result;
}

u64 shiftLeft(Operands x, Mode /*m*/) { return word(x.b) > 63 ? 0 : x.a << word(x.b); }

u64 shiftRight(Operands x, Mode m) {
  const u64 value = m.type.extend(x.a);
  if (m.type.isSigned()) return static_cast<i64>(value) >> std::min<u64>(word(x.b), 63);
  return word(x.b) > 63 ? 0 : value >> word(x.b);
}

/// A count that .clamp limits to 32, and that .wrap takes modulo 32.
template <bool clamp>
u64 bitCount(u64 value) {
  return clamp ? std::min<u64>(word(value), 32) : value & 31U;
}

template <bool clamp>
u64 funnelLeft(Operands x, Mode /*m*/) {
  return (joined(x.a, x.b) << bitCount<clamp>(x.c)) >> 32;
}

template <bool clamp>
u64 funnelRight(Operands x, Mode /*m*/) {
  return joined(x.a, x.b) >> bitCount<clamp>(x.c);
}

template <bool clamp>
u64 fieldMask(Operands x, Mode /*m*/) {
  return lowBits(bitCount<clamp>(x.b)) << bitCount<clamp>(x.a);
}

template <bool clamp>
u64 extendField(Operands x, Mode m) {
  m.type.bits = bitCount<clamp>(x.b);
  return m.type.bits == 0 ? 0 : m.type.extend(x.a);
}

u64 population(Operands x, Mode m) { return std::popcount(x.a & m.type.mask()); }
u64 leadingZeros(Operands x, Mode m) { return m.type.bits - std::bit_width(x.a & m.type.mask()); }

template <bool asShift>
u64 highestBit(Operands x, Mode m) {
  const bool negative = m.type.isSigned() && (x.a & m.type.topBit()) != 0;
  const u64 length = std::bit_width((negative ? ~x.a : x.a) & m.type.mask());
  if (length == 0) return kNotFound;
  return asShift ? m.type.bits - length : length - 1;
}

u64 nthSetBit(Operands x, Mode /*m*/) {
  const auto offset = static_cast<i64>(kS32.extend(x.c));
  const auto isSet = [&](u64 position) { return position < 32 && ((x.a >> position) & 1U) != 0; };
  if (offset == 0) return isSet(word(x.b)) ? x.b : kNotFound;
  i64 wanted = std::abs(offset);
  for (u64 position = word(x.b); position < 32; position += offset > 0 ? 1 : -1)
    if (isSet(position) && --wanted == 0) return position;
  return kNotFound;
}

u64 reversed(Operands x, Mode m) {
  u64 result = 0;
  for (int bit = 0; bit < m.type.bits; ++bit) result = (result << 1) | ((x.a >> bit) & 1U);
  return result;
}

u64 extractField(Operands x, Mode m) {
  const u64 length = std::min<u64>(x.c & 255U, 64);
  if (length == 0) return 0;
  return Type{m.type.kind, static_cast<u8>(length)}.extend(shiftRight({x.a, x.b & 255U}, m));
}

u64 insertField(Operands x, Mode m) {
  const u64 field = shiftLeft({lowBits(x.d & 255U), x.c & 255U}, m);
  return (x.b & ~field) | (shiftLeft({x.a, x.c & 255U}, m) & field);
}

u64 permute(Operands x, Mode /*m*/) {
  u64 result = 0;
  for (int i = 0; i < 4; ++i) {
    const u64 selector = x.c >> (4 * i);
    u64 byte = (joined(x.a, x.b) >> (8 * (selector & 7U))) & 255U;
    if ((selector & 8U) != 0) byte = byte >= 128 ? 255 : 0;
    result |= byte << (8 * i);
  }
  return result;
}

/// The first operand is four selectors, of which the second picks one.
u64 pickSelector(Operands x, Mode /*m*/) { return x.a >> (16 * (x.b & 3U)); }

/// The variant is the width of the lower part.
u64 pack(Operands x, Mode m) { return (x.a & lowBits(m.variant)) | (x.b << m.variant); }

constexpr NamedArithmetic kTable[] = {
    {"mov", {everyLane<copy>, Spread::MovesOne}},
    {"and", {everyLane<both>, Spread::And}},
    {"or", {everyLane<either>, Spread::Or}},
    {"xor", {everyLane<differing>, Spread::Bitwise}},
    {"not", {everyLane<inverted>, Spread::Bitwise}},
    {"cnot", {activeLanes<isZero>}},
    {"selp", {everyLane<chosen>, Spread::Select}},
    {"lop3", {activeLanes<lookUp>, Spread::Bitwise}},
    {"shl", {everyLane<shiftLeft>, Spread::MovesOne}},
    {"shr", {everyLane<shiftRight>, Spread::MovesOne}},
    {"shf.l.clamp", {activeLanes<funnelLeft<true>>, Spread::MovesTwo}},
    {"shf.l.wrap", {activeLanes<funnelLeft<false>>, Spread::MovesTwo}},
    {"shf.r.clamp", {activeLanes<funnelRight<true>>, Spread::MovesTwo}},
    {"shf.r.wrap", {activeLanes<funnelRight<false>>, Spread::MovesTwo}},
    {"bmsk.clamp", {activeLanes<fieldMask<true>>}},
    {"bmsk.wrap", {activeLanes<fieldMask<false>>}},
    {"szext.clamp", {activeLanes<extendField<true>>, Spread::MovesOne}},
    {"szext.wrap", {activeLanes<extendField<false>>, Spread::MovesOne}},
    {"popc", {activeLanes<population>}},
    {"clz", {activeLanes<leadingZeros>}},
    {"bfind", {activeLanes<highestBit<false>>}},
    {"bfind.shiftamt", {activeLanes<highestBit<true>>}},
    {"fns", {activeLanes<nthSetBit>}},
    {"brev", {activeLanes<reversed>, Spread::MovesOne}},
    {"bfe", {activeLanes<extractField>, Spread::MovesOne}},
    {"bfi", {activeLanes<insertField>, Spread::MovesTwo}},
    {"prmt", {activeLanes<permute>, Spread::MovesTwo}},
    {"<pick selector>", {activeLanes<pickSelector>}},
    {"<pack>", {everyLane<pack>, Spread::MovesTwo}},
};

}  // namespace
}  // namespace bitwise

Arithmetic bitArithmetic(std::string_view name) { return findArithmetic(bitwise::kTable, name); }

}  // namespace kernelpad::sim
