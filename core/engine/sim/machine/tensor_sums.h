#pragma once

#include <vector>

#include "core/engine/sim/code/fragment.h"

/// Sums of products, with the very bits that Hopper's tensor cores give.
///
/// They take all the products of one instruction and the old sum at once. Each term is cut off at a
/// fixed number of bits below the largest exponent among them, and the rest is added exactly.
namespace kernelpad::sim {

/// A matrix, row after row. It has 0 in place of an infinity or a NaN.
struct Terms {
  std::vector<double> values;
  /// The power of two that each one's exponent stands for, or 0 for a zero.
  std::vector<double> scales;
  /// Empty, or else the values with the infinities and NaNs.
  std::vector<double> exceptional;

  /// `sign` is 1 or -1.
  Terms(const std::vector<u32>& bits, Type type, double sign = 1);
};

/// The bits of each element of a * b + c, row after row.
std::vector<u32> tensorSums(const MatrixProduct& product, const Terms& a, const Terms& b,
                            const Terms& c);

}  // namespace kernelpad::sim
