#pragma once

#include "core/source/preprocessor.h"

namespace kernelpad {

/// A declaration in a namespace or a class, as far as tokens show it.
struct Declaration {
  enum class Kind {
    /// Marked as device code, or plainly meant to be.
    Device,
    /// Either side may use it: a type, a constant, an alias or a constexpr function.
    Neutral,
    HostFunction,
    HostVariable,
    Instantiation,
    Assertion,
    UsingNamespace
  };

  Kind kind = Kind::Neutral;
  /// Views into the tokens that were split.
  Tokens tokens;
  Tokens templateParameters;
  /// Absent unless it is a function.
  std::optional<Tokens> parameters;
  /// With its braces, or empty.
  Tokens body;
  std::vector<std::string_view> names;
  /// In a class and the classes within it: the host methods and static variables, in order.
  std::vector<Declaration> hostMembers;
  /// It is or holds a function with no execution space that device code may still call.
  bool hasUnmarkedFunction = false;
  /// The outermost namespace around it whose name must be written to reach it, or empty.
  std::string_view space;

  bool isHost() const { return kind == Kind::HostFunction || kind == Kind::HostVariable; }
};

struct Outline {
  /// In order. The braces of namespaces, and stray ones, lie between them.
  std::vector<Declaration> declarations;
  NameSet namespaces;
};

/// `code` is from codeTokens(), and may be broken in any way.
Outline splitDeclarations(Tokens code, const MacroTable& macros);

}  // namespace kernelpad
