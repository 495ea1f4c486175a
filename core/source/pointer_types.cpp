#include "core/source/pointer_types.h"

namespace kernelpad {
namespace {

/// The bracket that the one at `close` closes, or 0.
size_t openingBracket(Tokens code, size_t close) {
  int depth = 0;
  for (size_t at = close; at > 0; --at) {
    depth += static_cast<int>(code[at].closes()) - static_cast<int>(code[at].opens());
    if (depth == 0) return at;
  }
  return 0;
}

Tokens withoutLeadingQualifiers(Tokens type) {
  while (!type.empty() && type[0].isAnyOf({"const", "volatile", "static", "extern", "__device__",
                                           "__constant__", "__managed__"}))
    type = type.subspan(1);
  return type;
}

/// The words that a declaration with several names starts with, if the comma is one's.
Tokens typeBeforeComma(Tokens code, size_t comma) {
  size_t first = comma;
  while (first > 0 && !code[first - 1].isAnyOf({";", "{", "}"})) {
    if (code[--first].opens()) return {};
    if (code[first].closes()) first = openingBracket(code, first);
  }
  size_t end = first;
  while (end < comma && code[end].isIdentifier()) ++end;
  if (end > first && code[end].text != "*") --end;
  return code.subspan(first, end - first);
}

/// Empty unless the name at `at` is being declared as a pointer or an array.
Tokens pointeeDeclaredAt(Tokens code, size_t at) {
  size_t end = at;
  size_t depth = code[at + 1].text == "[" ? 1 : 0;
  for (; end > 0 && code[end - 1].isAnyOf({"*", "const", "__restrict__"}); --end)
    depth += code[end - 1].text == "*" ? 1 : 0;
  if (depth == 0 || end == 0 || !code[at + 1].isAnyOf({",", ";", "=", ")", "["})) return {};
  if (code[end - 1].text == ",") {
    const Tokens type = depth == 1 ? typeBeforeComma(code, end - 1) : Tokens();
    return withoutLeadingQualifiers(type);
  }
  size_t first = end;
  while (first > 0 && code[first - 1].isIdentifier()) --first;
  if (first == end || code[first].isAnyOf({"return", "else", "delete", "sizeof"}) ||
      (first > 0 && !code[first - 1].isAnyOf({";", "{", "}", "(", ","})))
    return {};
  return withoutLeadingQualifiers(code.subspan(first, end - first + (depth > 1 ? 1 : 0)));
}

/// Where the name is declared as a pointer or an array, or 0.
size_t pointerDeclarationOf(const Token& name, const HostPlace& place) {
  // Every call looks back over this much, so a huge file must not make it quadratic.
  constexpr size_t kFarthest = 50'000;
  const Tokens code = place.source->code;
  const auto start = static_cast<size_t>(place.token - code.data());
  for (size_t at = start; at > 1 && start - at < kFarthest;) {
    if (code[--at].text == "}") {
      // A block that has ended, with the parameters of its function or the head of its loop.
      at = openingBracket(code, at);
      if (at > 0 && code[at - 1].text == ")") at = openingBracket(code, at - 1);
    } else if (code[at].text == name.text && !pointeeDeclaredAt(code, at).empty()) {
      return at;
    }
  }
  return 0;
}

}  // namespace

Tokens pointeeTypeOf(Tokens name, const HostPlace& place) {
  const size_t at = name.size() == 1 ? pointerDeclarationOf(name[0], place) : 0;
  return at == 0 ? Tokens() : pointeeDeclaredAt(place.source->code, at);
}

bool isPointer(const Token& name, const HostPlace& place) {
  const size_t at = pointerDeclarationOf(name, place);
  return at != 0 && place.source->code[at + 1].text != "[";
}

}  // namespace kernelpad
