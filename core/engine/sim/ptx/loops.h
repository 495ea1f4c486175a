#pragma once

#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// A function's loops, each numbered after those around it. Number 0 is the function itself.
struct Loops {
  /// For each loop, the one around it.
  std::vector<size_t> parents{0};
  /// For each statement, the smallest loop that has it.
  std::vector<size_t> innermost;
};

/// Follows the flow of control, since compilers also branch backwards where nothing repeats.
Loops loopsOf(const Function& function);

}  // namespace kernelpad::sim::ptx
