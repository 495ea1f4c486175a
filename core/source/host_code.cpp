#include "core/source/host_code.h"

namespace kernelpad {

Tokens HostPlace::codeBefore() const {
  // Every look at a variable reads all of this.
  constexpr size_t kFarthest = 8000;
  const Declaration* whole = function();
  const Tokens all = whole == nullptr ? Tokens() : Tokens(whole->tokens.data(), token);
  return all.last(std::min(all.size(), kFarthest));
}

std::optional<HostCall> callAt(const HostPlace& place) {
  const Tokens code(place.token, place.source->code.data() + place.source->code.size());
  if (code.size() < 3 || !code[0].isIdentifier()) return std::nullopt;
  const size_t open = code[1].text == "<" ? matchingAngle(code, 1) + 1 : 1;
  if (open >= code.size() || code[open].text != "(") return std::nullopt;
  return HostCall{place, splitAtCommas(open > 1 ? code.subspan(2, open - 3) : Tokens(), true),
                  splitAtCommas(insideBrackets(code, open))};
}

std::optional<HostPlace> enter(const SourceSet& set, const HostCall& call) {
  std::optional<HostPlace> found;
  for (const Source& source : set.sources()) {
    for (const Declaration& function : source.outline.declarations) {
      if (function.kind != Declaration::Kind::HostFunction || function.body.empty() ||
          function.names.empty() || function.names.back() != call.place.token->text)
        continue;
      const size_t count = splitAtCommas(function.parameters.value_or(Tokens()), true).size();
      if (!found || count == call.arguments.size())
        found = {&source, function.body.data(), std::make_shared<HostPlace>(call.place)};
      if (count == call.arguments.size()) return found;
    }
  }
  return found;
}

std::vector<HostCall> callsOf(const SourceSet& set, const Declaration& function) {
  constexpr size_t kMostCalls = 64;
  std::vector<HostCall> calls;
  if (function.names.empty()) return calls;
  for (const Source& source : set.sources()) {
    for (const Token& token : source.code) {
      if (token.text != function.names.back() || calls.size() == kMostCalls) continue;
      const Declaration* around = source.declarationAt(token.offset);
      if (around == nullptr || around == &function || (around->parameters && around->body.empty()))
        continue;
      if (const std::optional<HostCall> call = callAt({&source, &token})) calls.push_back(*call);
    }
  }
  return calls;
}

Tokens argumentFor(const Token& name, const Declaration& function, const HostCall& call) {
  for (const auto& [list, given] :
       {std::pair(function.templateParameters, &call.templateArguments),
        std::pair(function.parameters.value_or(Tokens()), &call.arguments)}) {
    if (!mentions(list, {name.text})) continue;
    const QList<ScannedParameter> all = scanParameters(list);
    for (size_t at = 0; at < given->size() && std::cmp_less(at, all.size()); ++at) {
      if (viewOf(all[static_cast<qsizetype>(at)].name) == name.text) return (*given)[at];
    }
  }
  return {};
}

bool isBuiltByHost(const Declaration& type) {
  return std::ranges::any_of(type.hostMembers, [&](const Declaration& member) {
    const size_t open = findOutsideBrackets(member.tokens, "(");
    return open > 0 && open < member.tokens.size() && member.tokens[0].text != "~" &&
           std::ranges::count(type.names, member.tokens[open - 1].text) > 0;
  });
}

Tokens insideBrackets(Tokens tokens, size_t open) {
  return tokens.subspan(open + 1, closingBracket(tokens, open) - open - 1);
}

Tokens withoutCasts(Tokens expression) {
  while (expression.size() > 2) {
    const size_t open = findOutsideBrackets(expression, "(");
    const size_t close = closingBracket(expression, open);
    const bool whole = close + 1 == expression.size();
    const auto casts = [](const Token& token) { return token.text.ends_with("_cast"); };
    if (whole && (open == 0 || casts(expression[0]) ||
                  (expression[0].text == "thrust" && casts(expression[open - 1])))) {
      expression = insideBrackets(expression, open);
    } else if (open == 0 && close < expression.size() && expression[close - 1].text == "*") {
      expression = expression.subspan(close + 1);
    } else {
      break;
    }
  }
  return expression;
}

size_t pathLength(Tokens expression, bool subscripts) {
  if (expression.empty() || !expression[0].isIdentifier()) return 0;
  size_t end = 1;
  while (end + 1 < expression.size()) {
    if (subscripts && expression[end].text == "[") {
      end = std::min(closingBracket(expression, end) + 1, expression.size());
      continue;
    }
    const bool arrow = expression[end].text == "-" && expression[end + 1].text == ">";
    const size_t member = end + (arrow ? 2 : 1);
    if ((!arrow && expression[end].text != ".") || member == expression.size()) break;
    // A method, such as data(), is no part of it.
    if (member + 1 < expression.size() &&
        (expression[member + 1].text == "(" || expression[member].text == "data_ptr"))
      break;
    end = member + 1;
  }
  return end;
}

Tokens assignedAt(Tokens code, size_t at) {
  if (at + 1 >= code.size() || code[at].text != "=" || code[at + 1].text == "=") return {};
  size_t end = at + 1;
  while (end < code.size() && !code[end].closes() && !code[end].isAnyOf({";", ","}))
    end = std::min(code[end].opens() ? closingBracket(code, end) + 1 : end + 1, code.size());
  return code.subspan(at + 1, end - at - 1);
}

Tokens lastAssigned(Tokens code, std::initializer_list<std::string_view> ending) {
  for (size_t at = code.size(); at-- > ending.size();) {
    if (code[at].text != "=" || !std::ranges::equal(code.subspan(at - ending.size(), ending.size()),
                                                    ending, {}, &Token::text))
      continue;
    if (const Tokens value = assignedAt(code, at); !value.empty()) return value;
  }
  return {};
}

std::vector<Tokens> elementsOf(const HostExpression& expression) {
  Tokens list = withoutCasts(expression.tokens);
  if (list.empty()) return {};
  if (list[0].text == "{") return splitAtCommas(insideBrackets(list, 0));
  const std::string_view name = list[list[0].text == "&" && list.size() > 1 ? 1 : 0].text;
  const Tokens code = expression.place.codeBefore();
  std::vector<Tokens> elements;
  for (size_t at = 1; at + 2 < code.size(); ++at) {
    if (code[at].text != name) continue;
    size_t next = code[at + 1].text == "[" ? closingBracket(code, at + 1) + 1 : at + 1;
    const Tokens value = assignedAt(code, next);
    next += value.empty() ? 0 : 1;
    if (next < code.size() && code[next].text == "{") {
      elements = splitAtCommas(insideBrackets(code, next));
    } else if (!value.empty() && next == at + 5 && code[at + 2].text.size() == 1) {
      // As in "args[2] = &n".
      const auto index = static_cast<size_t>(code[at + 2].bytes().toUInt());
      elements.resize(std::max(elements.size(), index + 1));
      elements[index] = value;
    }
  }
  if (!elements.empty() && elements.back().empty()) elements.pop_back();
  return elements;
}

}  // namespace kernelpad
