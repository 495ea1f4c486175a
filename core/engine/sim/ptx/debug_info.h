#pragma once

#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// A local variable or a parameter of the source, in one of the functions that it was compiled
/// into.
struct SourceVariable {
  std::string name;
  /// Of its declaration.
  u64 line = 0;
  /// An index into the module's functions.
  u32 function = 0;
  /// The registers that hold it at one time or another.
  std::vector<std::string> registers;

  /// The .local array that it lies in. The rest is set only with one.
  std::string depot;
  u64 offset = 0;
  u64 bytes = 0;
  /// Of the innermost elements of an array, and else 0.
  u64 elementBytes = 0;
};

/// Reads the DWARF of a module that was compiled with -G. Those in a depot come first.
/// Throws SyntaxError.
std::vector<SourceVariable> readSourceVariables(const Module& module);

}  // namespace kernelpad::sim::ptx
