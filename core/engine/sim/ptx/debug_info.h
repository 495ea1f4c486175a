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

/// A type of the source, without its aliases and qualifiers.
struct SourceType {
  enum class Kind : u8 {
    Unknown,
    Signed,
    Unsigned,
    Float,
    Pointer,
    BitField,
    Struct,
    Union,
    Array
  };

  Kind kind = Kind::Unknown;
  /// Without its namespaces.
  std::string name;
  u64 bytes = 0;
  /// The members of a struct or a union, or an array's element.
  std::vector<SourceType> parts;
  std::vector<u64> extents;
  /// Set if it is a member. A base class is named "__b_" and more, and a nested union may have no
  /// name.
  std::string member;
  u64 offset = 0;
};

/// What each of the local pointers whose names start with `prefix` points to, by their names. Parts
/// beyond the first few thousand are Unknown. Throws SyntaxError.
std::map<std::string, SourceType> readPointeeTypes(const Module& module, std::string_view prefix);

}  // namespace kernelpad::sim::ptx
