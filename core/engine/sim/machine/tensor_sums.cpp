#include "core/engine/sim/machine/tensor_sums.h"

#include <cmath>

#include "core/engine/sim/arithmetic/formats.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kExponentOfDouble = lowBits(11) << 52;
/// Every width of a product is a multiple of this.
constexpr int kColumnsAtOnce = 8;

/// The bits that a term keeps below the largest exponent.
int alignedBits(Type input) { return input.bits == 8 ? 13 : 25; }

struct RowOfSums {
  const double* a;
  const double* aScales;
  const double* b;
  const double* bScales;
  const double* c;
  const double* cScales;
  int depth;
  int columns;
  /// 2 to the power of alignedBits, or 0 for integers, which are added exactly.
  double precision;
};

void sumColumns(const RowOfSums& row, int first, double* __restrict sums) {
  using Columns = std::array<double, kColumnsAtOnce>;
  Columns factors;
  for (int at = 0; at < kColumnsAtOnce; ++at)
    factors[at] = std::max(row.cScales[first + at], 0x1p-900);
  for (int k = 0; k < row.depth; ++k) {
    const double* scales = row.bScales + static_cast<std::ptrdiff_t>(k) * row.columns + first;
#pragma GCC unroll 1
    for (int at = 0; at < kColumnsAtOnce; ++at)
      factors[at] = std::max(factors[at], row.aScales[k] * scales[at]);
  }
  // Scaled so, each term fits an int, and converting it cuts it off.
  Columns total;
  for (int at = 0; at < kColumnsAtOnce; ++at) {
    factors[at] = row.precision != 0 ? row.precision / factors[at] : 1;
    total[at] = static_cast<int>(row.c[first + at] * factors[at]);
  }
  for (int k = 0; k < row.depth; ++k) {
    const double* values = row.b + static_cast<std::ptrdiff_t>(k) * row.columns + first;
#pragma GCC unroll 1
    for (int at = 0; at < kColumnsAtOnce; ++at)
      total[at] += static_cast<int>(row.a[k] * values[at] * factors[at]);
  }
  for (int at = 0; at < kColumnsAtOnce; ++at) sums[first + at] = total[at] / factors[at];
}

u32 sumBits(double sum, const MatrixProduct& product) {
  const Type type = product.d.type;
  if (!type.isFloat()) {
    const auto whole = static_cast<i64>(sum);
    return static_cast<u32>(product.saturate ? std::clamp<i64>(whole, INT32_MIN, INT32_MAX)
                                             : whole);
  }
  // What is too small for the type becomes +0, whatever its sign.
  const auto positiveZero = [type](u64 bits) {
    return static_cast<u32>(bits == type.topBit() ? 0 : bits);
  };
  if (type != kF32) return positiveZero(floatBits(sum, type));
  // A float is cut off too, and after fp8 even to the bits that the terms kept.
  const int kept = std::min(alignedBits(product.a.type), 23);
  const auto cut = std::bit_cast<double>(std::bit_cast<u64>(sum) & ~lowBits(52 - kept));
  if (std::abs(cut) < 0x1p-126) return positiveZero(floatBits(cut, type, Rounding::Zero));
  return static_cast<u32>(floatBits(cut, type));
}

/// An infinity or a NaN if the element is one. Otherwise it is some finite number.
double exceptionalSum(const Terms& a, const Terms& b, const Terms& c, size_t index, size_t depth) {
  const auto at = [](const Terms& terms, size_t place) {
    return terms.exceptional.empty() ? terms.values[place] : terms.exceptional[place];
  };
  const size_t columns = b.values.size() / depth;
  double sum = at(c, index);
  for (size_t k = 0; k < depth; ++k)
    sum += at(a, index / columns * depth + k) * at(b, k * columns + index % columns);
  return sum;
}

}  // namespace

Terms::Terms(const std::vector<u32>& bits, Type type, double sign)
    : values(bits.size()), scales(bits.size()) {
  if (!type.isFloat()) {
    for (size_t at = 0; at < bits.size(); ++at)
      values[at] = static_cast<double>(static_cast<i64>(type.extend(bits[at])));
    return;
  }
  // Subnormal numbers have the exponent of the least normal one.
  const double leastNormal = leastNormalOf(type);
  bool finite = true;
  for (size_t at = 0; at < bits.size(); ++at) {
    values[at] = sign * floatValue(bits[at], type);
    const auto scale = std::bit_cast<double>(std::bit_cast<u64>(values[at]) & kExponentOfDouble);
    scales[at] = scale == 0 ? 0 : std::max(scale, leastNormal);
    finite = finite && std::isfinite(scale);
  }
  if (finite) return;
  exceptional = values;
  for (size_t at = 0; at < bits.size(); ++at)
    if (!std::isfinite(values[at])) values[at] = scales[at] = 0;
}

std::vector<u32> tensorSums(const MatrixProduct& product, const Terms& a, const Terms& b,
                            const Terms& c) {
  const auto depth = static_cast<size_t>(product.a.columns);
  const auto columns = static_cast<size_t>(product.d.columns);
  const double precision =
      product.d.type.isFloat() ? std::ldexp(1.0, alignedBits(product.a.type)) : 0;
  std::vector<double> sums(c.values.size());
  for (size_t row = 0; row < sums.size() / columns; ++row) {
    const RowOfSums terms{
        &a.values[row * depth], &a.scales[row * depth],   b.values.data(),
        b.scales.data(),        &c.values[row * columns], &c.scales[row * columns],
        product.a.columns,      product.d.columns,        precision};
    vectorised(
        [](const RowOfSums* given, double* out) {
          const RowOfSums own = *given;
          for (int first = 0; first < own.columns; first += kColumnsAtOnce)
            sumColumns(own, first, out);
        },
        &terms, &sums[row * columns]);
  }
  const bool finite = a.exceptional.empty() && b.exceptional.empty() && c.exceptional.empty();
  std::vector<u32> bits(sums.size());
  for (size_t at = 0; at < sums.size(); ++at) {
    const double exceptional = finite ? 0 : exceptionalSum(a, b, c, at, depth);
    bits[at] = sumBits(std::isfinite(exceptional) ? sums[at] : exceptional, product);
  }
  return bits;
}

}  // namespace kernelpad::sim
