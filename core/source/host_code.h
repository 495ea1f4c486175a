#pragma once

#include <memory>

#include "core/source/source_set.h"

/// Small parts of host code, as tokens show them. All of it views a SourceSet.
namespace kernelpad {

/// A token of host code, in one call of its function.
struct HostPlace {
  const Source* source = nullptr;
  const Token* token = nullptr;
  /// The function's name in that call. Null if the call is not known.
  std::shared_ptr<const HostPlace> caller;

  /// Another token of the same function.
  HostPlace at(const Token& other) const { return {source, &other, caller}; }
  const Declaration* function() const { return source->declarationAt(token->offset); }
  /// From the start of its function, unless that is very far.
  Tokens codeBefore() const;
};

struct HostExpression {
  Tokens tokens;
  /// Where its variables have their values.
  HostPlace place;
};

struct HostCall {
  /// Of its name.
  HostPlace place;
  std::vector<Tokens> templateArguments;
  std::vector<Tokens> arguments;

  /// Empty if there are fewer.
  HostExpression argument(size_t index) const {
    return {index < arguments.size() ? arguments[index] : Tokens(), place};
  }
};

/// The call of the name at `place`, if it is one.
std::optional<HostCall> callAt(const HostPlace& place);
/// The start of the body of the host function that it calls, if the set has that.
std::optional<HostPlace> enter(const SourceSet& set, const HostCall& call);
/// The calls of a function from other functions.
std::vector<HostCall> callsOf(const SourceSet& set, const Declaration& function);
/// What a call gives for a parameter or a template parameter of its function; else empty.
Tokens argumentFor(const Token& name, const Declaration& function, const HostCall& call);

/// Whether it is a class with a constructor that only host code can call.
bool isBuiltByHost(const Declaration& type);

/// What stands within the brackets that open at `open`.
Tokens insideBrackets(Tokens tokens, size_t open);
/// Without casts to pointers, and the brackets around it all.
Tokens withoutCasts(Tokens expression);
/// How many tokens at the start make a name with its members, as in "a.b->c". Subscripts count too
/// if `subscripts`.
size_t pathLength(Tokens expression, bool subscripts = false);
/// What follows the "=" at `at`, to the end of the value. Empty if no plain "=" stands there.
Tokens assignedAt(Tokens code, size_t at);
/// What `code` last assigns to anything that ends in these tokens; else empty.
Tokens lastAssigned(Tokens code, std::initializer_list<std::string_view> ending);
/// The elements of the list in braces that `expression` is, or that its variable starts as.
std::vector<Tokens> elementsOf(const HostExpression& expression);

}  // namespace kernelpad
