#pragma once

#include <deque>

#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// A type of the source. In damaged DWARF a record may seem to hold itself, or to overflow.
struct DebugType {
  enum class Kind : u8 {
    Unknown,
    Bool,
    Signed,
    Unsigned,
    Float,
    BrainFloat,
    Pointer,
    Reference,
    /// A struct, a class or a union.
    Record,
    Array
  };

  struct Member {
    /// Empty for a base class, and for a union or a struct that has no name.
    std::string name;
    const DebugType* type = nullptr;
    u64 offset = 0;
    /// Of a bit-field: its width, and its lowest bit from `offset` on.
    u8 bits = 0;
    u8 shift = 0;
  };

  Kind kind = Kind::Unknown;
  /// Aliases and qualifiers are left out. Empty for a pointer, a reference or an array.
  std::string name;
  u64 bytes = 0;
  /// What a pointer or a reference leads to, or an array's element. Never null for those.
  const DebugType* target = nullptr;
  /// Of an array; 0 where its declaration gives none.
  u64 count = 0;
  std::vector<Member> members;
  /// Only an enumeration has any. Their names may be mangled.
  std::vector<std::pair<std::string, u64>> enumerators;
};

/// Statements of a function, from the first up to the end.
struct StatementRange {
  size_t first = 0;
  size_t end = 0;

  bool holds(size_t statement) const { return statement >= first && statement < end; }
};

struct ScopedVariable {
  std::string name;
  /// Of its declaration. The file is a number of the module's.
  u64 file = 0;
  u64 line = 0;
  /// Never null.
  const DebugType* type = nullptr;
  bool isParameter = false;
  /// The module's variable or the function's depot that it lies in. Empty if it lies in neither.
  std::string symbol;
  u64 offset = 0;
  StatementRange scope;
};

struct FunctionScopes {
  std::string name;
  /// Those of a scope come after those of the scopes around it.
  std::vector<ScopedVariable> variables;
};

/// The source's variables, with their types and scopes.
struct SourceScopes {
  SourceScopes() = default;
  SourceScopes(SourceScopes&&) = default;
  SourceScopes& operator=(SourceScopes&&) = default;
  ~SourceScopes() = default;

  /// By their indices in the module.
  std::map<u32, FunctionScopes> functions;
  std::vector<ScopedVariable> globals;
  /// It owns all that the others point to.
  std::deque<DebugType> types;
};

/// Empty unless the module was compiled with -G. Throws SyntaxError.
SourceScopes readSourceScopes(const Module& module);

}  // namespace kernelpad::sim::ptx
