#include "core/engine/sim/code/opcode.h"

#include <algorithm>

namespace kernelpad::sim {
namespace {

/// Removes the first modifier that `meaning` makes something of, and returns that.
template <class Meaning>
auto takeFirst(std::vector<std::string_view>& modifiers, Meaning meaning) {
  for (auto modifier = modifiers.begin(); modifier != modifiers.end(); ++modifier) {
    if (const auto found = meaning(*modifier)) {
      modifiers.erase(modifier);
      return found;
    }
  }
  return decltype(meaning(""))();
}

}  // namespace

Opcode::Opcode(std::string_view text) : name_(text.substr(0, text.find('.'))) {
  for (size_t dot = name_.size(); dot < text.size(); dot += modifiers_.back().size() + 1)
    modifiers_.push_back(text.substr(dot + 1, text.find('.', dot + 1) - dot - 1));
}

bool Opcode::take(std::string_view modifier) { return takeOne({modifier}).has_value(); }

std::optional<int> Opcode::takeOne(std::initializer_list<std::string_view> choices) {
  return takeFirst(modifiers_, [&](std::string_view modifier) -> std::optional<int> {
    const auto* choice = std::ranges::find(choices, modifier);
    if (choice == choices.end()) return std::nullopt;
    return static_cast<int>(choice - choices.begin());
  });
}

std::optional<std::string_view> Opcode::takeStartingWith(std::string_view prefix) {
  return takeFirst(modifiers_, [&](std::string_view modifier) {
    return modifier.starts_with(prefix) ? std::optional(modifier) : std::nullopt;
  });
}

std::optional<Space> Opcode::takeSpace() { return takeFirst(modifiers_, spaceNamed); }

std::optional<Rounding> Opcode::takeRounding() {
  const auto choice = takeOne({"rn", "rz", "rm", "rp"});
  return choice ? std::optional(static_cast<Rounding>(*choice)) : std::nullopt;
}

Type Opcode::takeType() {
  const auto type = takeFirst(modifiers_, typeNamed);
  require(type.has_value());
  return *type;
}

std::string Opcode::takeRest() {
  std::string text(name_);
  for (const std::string_view modifier : modifiers_) text.append(".").append(modifier);
  modifiers_.clear();
  return text;
}

}  // namespace kernelpad::sim
