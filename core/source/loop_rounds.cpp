#include "core/source/loop_rounds.h"

namespace kernelpad {
namespace {

/// The end of the statement that starts at `at`.
size_t statementEnd(Tokens code, size_t at) {
  while (at + 1 < code.size() && code[at].isAnyOf({"for", "while", "if"}))
    at = closingBracket(code, at + 1) + 1;
  if (at >= code.size()) return code.size();
  return code[at].text == "{" ? closingBracket(code, at) : findOutsideBrackets(code, ";", at);
}

/// A return after a failed call does not count.
bool mayReturn(Tokens code) {
  return mentions(code, {"return"}) && !mentions(code, {"cudaSuccess", "cudaGetLastError"});
}

bool mayLeave(Tokens body) {
  return mentions(body, {"break", "continue", "goto"}) || mayReturn(body);
}

/// The parts of "for (int i = FIRST; CONDITION; CHANGE)". A while has only a condition.
struct LoopHeader {
  Tokens first;
  Tokens condition;
  Tokens change;

  explicit LoopHeader(Tokens header) : condition(header) {
    const size_t startEnd = findOutsideBrackets(header, ";");
    if (startEnd == header.size()) return;
    const size_t conditionEnd = findOutsideBrackets(header, ";", startEnd + 1);
    first = assignedAt(header, findOutsideBrackets(header.first(startEnd), "="));
    condition = header.first(conditionEnd).subspan(startEnd + 1);
    change = header.subspan(std::min(conditionEnd + 1, header.size()));
  }

  /// 1 for "++i" or "i += 4", -1 for "--i", and else 0.
  int direction() const {
    const auto goes = [&](std::string_view sign) {
      return (change.size() == 3 && std::ranges::count(change, sign, &Token::text) == 2) ||
             (change.size() > 3 && change[1].text == sign && change[2].text == "=");
    };
    return static_cast<int>(goes("+")) - static_cast<int>(goes("-"));
  }

  std::vector<Tokens> bounds() const {
    if (direction() < 0) return {first};
    std::vector<Tokens> found;
    for (size_t at = 1; at + 1 < condition.size(); ++at) {
      if (!condition[at].isAnyOf({"<", "!"})) continue;
      const bool withEquals = condition[at + 1].text == "=";
      if (condition[at].text == "!" && !withEquals) continue;
      const Tokens rest = condition.subspan(at + (withEquals ? 2 : 1));
      found.push_back(
          rest.first(std::min(findOutsideBrackets(rest, "&"), findOutsideBrackets(rest, "|"))));
      at += found.back().size();
    }
    return found;
  }

  std::optional<qint64> leastRounds(const NameFlow& flow) const {
    const int sign = direction();
    if (sign == 0 || condition.size() < 3 || !condition[1].isAnyOf({sign > 0 ? "<" : ">", "!"}))
      return std::nullopt;
    const bool withEquals = condition[2].text == "=";
    const Tokens last = condition.subspan(withEquals ? 3 : 2);
    const auto step = change.size() == 3 ? 1 : flow.valueOf(change.subspan(3)).value_or(0);
    const auto low = flow.valueOf(sign > 0 ? first : last);
    const auto high = flow.leastValueOf(sign > 0 ? last : first);
    if (!low || !high || step < 1) return std::nullopt;
    const qint64 span = *high - *low + (withEquals && condition[1].text != "!" ? 1 : 0);
    return span > 0 ? std::optional((span + step - 1) / step) : std::nullopt;
  }
};

}  // namespace

LoopRounds roundsAt(const HostPlace& place, const NameFlow& flow) {
  constexpr qint64 kMost = HostCallSite::kMostRounds;
  const Tokens code = place.function() != nullptr ? place.function()->body : Tokens();
  LoopRounds loops;
  size_t at = 0;
  for (; at + 1 < code.size() && &code[at] < place.token; ++at) {
    if (!code[at].isAnyOf({"for", "while", "if", "else", "switch"})) continue;
    const size_t body = code[at].text == "else" ? at + 1 : closingBracket(code, at + 1) + 1;
    const size_t end = std::min(statementEnd(code, body), code.size() - 1);
    if (body > end || &code[end] < place.token) continue;
    // A switch mostly picks among kernels, and picks the same in every round of its caller.
    if (code[at].text == "switch" && loops.bounds.empty()) continue;
    std::optional<qint64> rounds;
    if (code[at].isAnyOf({"for", "while"})) {
      const LoopHeader header(insideBrackets(code, at + 1));
      std::ranges::copy(header.bounds(), std::back_inserter(loops.bounds));
      if (!mayLeave(code.first(end).subspan(body))) rounds = header.leastRounds(flow);
    }
    loops.unconditional = loops.unconditional && rounds;
    loops.rounds = rounds ? std::min(loops.rounds * std::min(*rounds, kMost), kMost) : 1;
  }
  // The statement itself may be "return f(x)".
  while (at > 0 && !code[at].isAnyOf({";", "{", "}"})) --at;
  loops.unconditional = loops.unconditional && !mayReturn(code.first(at));
  return loops;
}

std::vector<Tokens> loopBoundsIn(Tokens code) {
  std::vector<Tokens> bounds;
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    if (code[at].isAnyOf({"for", "while"}))
      std::ranges::copy(LoopHeader(insideBrackets(code, at + 1)).bounds(),
                        std::back_inserter(bounds));
  }
  return bounds;
}

}  // namespace kernelpad
