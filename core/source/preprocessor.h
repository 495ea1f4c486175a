#pragma once

#include <unordered_map>

#include "core/source/lexer.h"

/// What can be told of # lines without running the preprocessor.
namespace kernelpad {

/// The tokens outside `#if 0`.
std::vector<Token> liveTokens(Tokens tokens);

/// The live tokens without comments and # lines. Every branch of an #if is there, unless the first
/// leaves a bracket open: the others would open it again.
std::vector<Token> codeTokens(Tokens tokens);

/// What follows the name and the parameters in a #define line of three tokens or more.
Tokens macroBody(Tokens define);

/// From each name to others, such as from a macro to the names in its body.
using NameLinks = std::unordered_multimap<std::string_view, std::string_view>;
/// Adds all that the names lead to, by any number of links.
void addLinked(NameSet& names, const NameLinks& links);

/// The macros of some files, whose text must outlive it.
class MacroTable {
 public:
  struct Definition {
    bool takesArguments = false;
    /// Those of all its #defines, one after the other.
    std::vector<Token> body;
  };

  void add(const std::vector<Token>& hashLine);
  /// Call it after the last add().
  void findDeviceMacros();

  /// Null if there is none.
  const Definition* find(std::string_view name) const;
  /// True of __global__, __device__ and the like, and of the macros that expand to one.
  bool marksDevice(std::string_view name) const { return deviceMarks_.contains(name); }

 private:
  std::unordered_map<std::string_view, Definition> definitions_;
  NameSet deviceMarks_{"__global__",        "__device__",          "__constant__",
                       "__shared__",        "__managed__",         "_CCCL_DEVICE",
                       "_CCCL_HOST_DEVICE", "CUTE_DEVICE",         "CUTE_HOST_DEVICE",
                       "CUTLASS_DEVICE",    "CUTLASS_HOST_DEVICE", "CUTLASS_GLOBAL",
                       "C10_DEVICE",        "C10_HOST_DEVICE"};
};

}  // namespace kernelpad
