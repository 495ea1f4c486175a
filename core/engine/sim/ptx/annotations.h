#pragma once

#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// What the compiler said of a module beside its PTX. It travels as .pragma lines at the PTX's end.
struct Annotations {
  /// As ptxas reports them, for one thread.
  struct Resources {
    u64 registers = 0;
    u64 frameBytes = 0;
    /// Of a kernel with all that it is known to call.
    u64 stackBytes = 0;

    bool operator==(const Resources&) const = default;
  };

  /// A mistake so plain that the compiler warns of it, and leaves no trace of it in the code.
  struct Suspect {
    u64 line = 0;
    /// The one that is read before it is set. Empty for a division by zero.
    std::string variable;

    bool operator==(const Suspect&) const = default;
  };

  /// `array[index]` in the source, where the index is one number or one name. The compiler turns a
  /// constant index into an offset in the frame, which no longer says which array was meant.
  struct Subscript {
    u64 line = 0;
    std::string array;
    std::string index;

    bool operator==(const Subscript&) const = default;
  };

  /// It was compiled without optimisation only to be checked. No GPU will run it.
  bool secondPass = false;
  /// Such a build, with every variable in memory.
  bool forDebugger = false;
  /// ptxas was told to fuse no products.
  bool unfused = false;
  /// By symbol. A function that ptxas inlined has none.
  std::map<std::string, Resources> resources;
  std::vector<Suspect> suspects;
  /// In the source's order, with those of declarations.
  std::vector<Subscript> subscripts;

  bool operator==(const Annotations&) const = default;
};

/// The lines to append. Names have neither spaces nor quotes.
std::string writeAnnotations(const Annotations& annotations);
Annotations readAnnotations(const Module& module);

}  // namespace kernelpad::sim::ptx
