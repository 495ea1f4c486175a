#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "core/engine/sim/arithmetic/operation.h"

namespace kernelpad::sim {

/// Thrown while decoding an instruction that cannot be simulated.
struct Unsupported {
  std::string feature;
};

inline void require(bool supported) {
  if (!supported) throw Unsupported{};
}

/// An instruction's name and modifiers. A decoder takes each modifier that it honours, and an
/// instruction with any left over is refused.
class Opcode {
 public:
  /// The text must outlive it.
  explicit Opcode(std::string_view text);

  std::string_view name() const { return name_; }
  bool exhausted() const { return modifiers_.empty(); }

  bool take(std::string_view modifier);
  /// The position in `choices` of the first modifier that is among them.
  std::optional<int> takeOne(std::initializer_list<std::string_view> choices);
  std::optional<std::string_view> takeStartingWith(std::string_view prefix);
  std::optional<Space> takeSpace();
  std::optional<Rounding> takeRounding();
  /// The first that is left. Throws Unsupported if there is none.
  Type takeType();
  /// The name with all that is left: "mad.hi.sat".
  std::string takeRest();

 private:
  std::string_view name_;
  std::vector<std::string_view> modifiers_;
};

}  // namespace kernelpad::sim
