#pragma once

#include <set>
#include <string>

#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// Where the pointers come from through which a kernel may reach global memory.
struct Reached {
  /// Positions among the kernel's parameters. A struct counts whole, and a 64-bit integer that goes
  /// into an address counts too.
  std::set<size_t> parameters;
  /// The module's global variables, as PTX names them.
  std::set<std::string> variables;
  /// Some address could not be traced, such as one loaded from a table of pointers.
  bool anywhere = false;
  /// Through a texture or a surface, whose buffer the PTX does not show.
  bool images = false;
};

struct PointerUse {
  Reached read;
  Reached written;
};

/// Errs towards naming too much, provided that no index leads from one allocation into another.
/// An atomic both reads and writes. The strings that printf and assert read do not count.
PointerUse pointerUseOf(const Module& module, const Function& kernel);

}  // namespace kernelpad::sim::ptx
