#include "core/source/host_values.h"

#include <QRegularExpression>

#include "core/source/bounds.h"

namespace kernelpad {
namespace {

constexpr int kMostSteps = 96;
/// Each name may stand for several, so a value could double with each step.
constexpr qsizetype kLongestHostValue = 2000;

bool needsNoLookUp(const Token& token, const HostPlace& place) {
  static const QRegularExpression builtIn(
      "^(sizeof|static_cast|true|false|const|unsigned|signed|bool|char|short|int|long|float|double|"
      "size_t|uint|u?int\\d+_t|"
      "dim3|(make_)?(u?char|u?short|u?int|float|double)[234]|(__)?half2?|(__)?nv_bfloat162?|ceilf?|"
      "sqrtf?|min|max)$");
  if (token.isAnyOf({"half", "min", "max"}) &&
      !lastAssigned(place.codeBefore(), {token.text}).empty())
    return false;
  return builtIn.match(token.bytes()).hasMatch();
}

/// As a subscript, a list, a string or an address does.
bool reachesHostMemory(Tokens expression, size_t at) {
  const Token& token = expression[at];
  return token.isAnyOf({"[", "{"}) || token.kind == Token::Kind::Literal ||
         (token.text == "&" && (at == 0 || expression[at - 1].isAnyOf({"(", ","})));
}

/// Whether the name at `at` is one that a statement such as "dim3 a(1), b(2);" declares.
bool declaresDim3(Tokens code, size_t at) {
  if (code[at - 1].text != ",") return code[at - 1].text == "dim3";
  int depth = 0;
  while (at-- > 0 && code[at].text != ";" && depth >= 0) {
    depth += static_cast<int>(code[at].closes()) - static_cast<int>(code[at].opens());
    if (depth == 0 && code[at].text == "dim3") return true;
  }
  return false;
}

/// What the name at `at` is set to there, or empty. `construct` is set for "dim3 name(x, y)".
Tokens initialiserAt(Tokens code, size_t at, bool& construct) {
  if (at == 0 || at + 2 >= code.size() || code[at - 1].isAnyOf({".", ">"})) return {};
  construct = (code[at + 1].text == "{" && code[at - 1].isIdentifier()) ||
              (code[at + 1].isAnyOf({"(", "{"}) && declaresDim3(code, at));
  if (construct) return insideBrackets(code, at + 1);
  if (code[at - 1].text == "using")
    return code.first(findOutsideBrackets(code, ";", at + 2)).subspan(at + 2);
  const Tokens value = assignedAt(code, at + 1);
  construct = !value.empty() && value[0].text == "{";
  return construct ? insideBrackets(value, 0) : value;
}

/// The call that has the variable at `at` fill in one of its arguments, as in "f(&x)".
std::optional<HostCall> callThatSets(const HostPlace& place) {
  const Tokens before = place.codeBefore();
  if (before.empty() || before.back().text != "&") return std::nullopt;
  int depth = 0;
  for (size_t at = before.size(); at-- > 1 && before[at].text != ";";) {
    depth += static_cast<int>(before[at].closes()) - static_cast<int>(before[at].opens());
    if (depth < 0) return callAt(place.at(before[at - 1]));
  }
  return std::nullopt;
}

bool isFileVariable(const SourceSet& set, const Token& name, const HostPlace& place) {
  const Declaration* function = place.function();
  const Tokens code = function != nullptr ? function->tokens : Tokens();
  const auto first = std::ranges::find(code, name.text, &Token::text);
  if (first != code.begin() && first != code.end() && function->parameters &&
      ((first - 1)->isIdentifier() || mentions(*function->parameters, {name.text})))
    return false;
  return std::ranges::any_of(set.sources(), [&](const Source& source) {
    return std::ranges::any_of(source.outline.declarations, [&](const Declaration& declaration) {
      return std::ranges::count(declaration.names, name.text) > 0;
    });
  });
}

std::optional<HostExpression> passedFor(const Token& name, const HostPlace& place) {
  const Declaration* function = place.function();
  const std::optional<HostCall> call = place.caller ? callAt(*place.caller) : std::nullopt;
  const Tokens given = call && function != nullptr ? argumentFor(name, *function, *call) : Tokens();
  return given.empty() ? std::nullopt : std::optional(HostExpression{given, *place.caller});
}

/// The type in a variable's declaration, without any "*"; or no tokens.
Tokens typeTokensOf(const HostExpression& variable) {
  // Of a pointer with an offset or a subscript, or of the first of two that "?:" picks from.
  Tokens named = variable.tokens;
  if (const size_t ask = findOutsideBrackets(named, "?"); ask < named.size())
    named = named.subspan(ask + 1);
  if (named.size() > 1 && named[0].text == "&") named = named.subspan(1);
  if (named.empty() || (named.size() > 1 && !named[1].isAnyOf({"+", "[", ":"}))) return {};
  const Tokens code = variable.place.codeBefore();
  const auto name = std::ranges::find(code, named[0].text, &Token::text);
  if (name == code.end()) return {};
  auto start = name;
  const bool parameter = std::ranges::find(code.begin(), name, "{", &Token::text) == name;
  while (start != code.begin() &&
         !(start - 1)->isAnyOf({";", "{", "}", "(", parameter ? "," : ";"}))
    --start;
  while (start != name && start->isAnyOf({"const", "static"})) ++start;
  auto end = std::ranges::find_if_not(start, name, &Token::isIdentifier);
  if (end != name && end->text != "*" && end != start) --end;  // that was an earlier variable
  return {start, end};
}

}  // namespace

std::optional<qint64> numberOf(const QString& expression, const MacroTable& macros) {
  static const QRegularExpression widening(R"(\((size_t|long|int|u?int64_t)\))");
  const QByteArray text = QString(expression).remove(widening).toUtf8();
  BoundedExpressions expressions;
  int steps = kMostSteps;
  const BoundedExpressions::Names names = [&](const Token& name) {
    const MacroTable::Definition* macro = macros.find(name.text);
    return macro == nullptr || macro->takesArguments || --steps < 0
               ? std::nullopt
               : expressions.add(macro->body, names);
  };
  const std::optional<BoundedExpressions::Id> id = expressions.add(tokenize(text), names);
  if (!id) return std::nullopt;
  expressions.evaluate();
  const BoundedExpressions::Value& value = expressions.valueOf(*id);
  return value && value->low == value->high ? std::optional(value->low) : std::nullopt;
}

QByteArray bracketed(const QByteArray& value) {
  const std::vector<Token> tokens = tokenize(value);
  const size_t open = !tokens.empty() && tokens[0].isIdentifier() ? 1 : 0;
  const bool call = tokens.size() > 2 && tokens[open].text == "(" &&
                    closingBracket(tokens, open) + 1 == tokens.size();
  const bool type =
      open == 1 && (tokens.back().text == ">" || std::ranges::all_of(tokens, &Token::isIdentifier));
  return tokens.size() == 1 || call || type || pathLength(tokens) == tokens.size()
             ? value
             : '(' + value + ')';
}

std::optional<QByteArray> HostValues::valueOf(const HostExpression& expression) {
  steps_ = kMostSteps;
  return evaluate(expression.tokens, expression.place);
}

std::optional<QByteArray> HostValues::evaluate(Tokens expression, const HostPlace& place) {
  QByteArray text;
  for (size_t at = 0; at < expression.size() && text.size() < kLongestHostValue; ++at) {
    const Token& token = expression[at];
    if (at > 0 && token.offset != expression[at - 1].end()) text += ' ';
    if (reachesHostMemory(expression, at)) return std::nullopt;
    size_t length = 1;
    if (token.text == "std" && at + 3 < expression.size()) {
      length = 3;
    } else if (token.text == "dim3" && at == 0 && expression.size() == 4) {
      const std::optional<QByteArray> inner = evaluate(expression.subspan(2, 1), place);
      return !inner || inner->startsWith("dim3") ? inner : "dim3(" + *inner + ')';
    } else if (token.text == "ceil" && at + 1 < expression.size() &&
               !mentions(expression, {"float", "double"})) {
      // Device code has no ceil of an integer.
      text += "ceil(0.0 + ";
      length = 2;
    } else if (!token.isIdentifier() || needsNoLookUp(token, place) ||
               (at > 0 && expression[at - 1].text == ".")) {
      text += token.bytes();
    } else if (const auto value = evaluateName(expression.subspan(at), place, length)) {
      text += expression.size() == length ? *value : bracketed(*value);
    } else {
      return std::nullopt;
    }
    at += length - 1;
  }
  return text.isEmpty() || text.size() >= kLongestHostValue ? std::nullopt : std::optional(text);
}

/// Of the name that `rest` starts with. `length` is set to the tokens that the value stands for.
std::optional<QByteArray> HostValues::evaluateName(Tokens rest, const HostPlace& place,
                                                   size_t& length) {
  static const QRegularExpression roundsUp(
      "^(c_?div|ceil_?div|i?div_?up|div_?ceil|div_?r(ou)?nd_?up)$",
      QRegularExpression::CaseInsensitiveOption);
  if (--steps_ < 0) return std::nullopt;
  if (rest.size() > 3 && rest[1].text == ":" && rest[2].text == ":") {
    // Only a name that device code has too can be qualified.
    length = 4;
    return fromFile(rest[0]) == rest[0].bytes() ? std::optional(spell(rest.first(length)))
                                                : std::nullopt;
  }
  if (const Tokens path = rest.first(pathLength(rest)); path.size() > 1) {
    length = path.size();
    if (path.back().text == "multiProcessorCount") return "sm_count";
    if (path.back().text == "warpSize") return "32";
    const auto known = renamed.constFind(variableOf({path, place}).key);
    if (known != renamed.constEnd()) return *known;
    const Tokens value = path.size() == 3
                             ? lastAssigned(place.codeBefore(), {path[0].text, ".", path[2].text})
                             : Tokens();
    if (!value.empty()) return evaluate(value, place.at(*(value.data() - 4)));
    length = 1;
  }
  if (!renamed.isEmpty()) {
    const auto known = renamed.constFind(variableOf({rest.first(1), place}).key);
    if (known != renamed.constEnd()) return *known;
  }
  if (set_.macros().find(rest[0].text) != nullptr) return rest[0].bytes();
  return roundsUp.match(rest[0].bytes()).hasMatch() ? "ceil_div" : lookUp(rest[0], place);
}

std::optional<QByteArray> HostValues::lookUp(const Token& name, const HostPlace& place) {
  followed.insert(name.text);
  const Tokens code = place.codeBefore();
  int mentioned = 0;
  for (size_t at = code.size(); at-- > 0 && steps_ > 0;) {
    if (code[at].text != name.text) continue;
    bool known = false;
    std::optional<QByteArray> value = valueSetAt(place.at(code[at]), known);
    // A zero that is used again was most likely there for a call to overwrite.
    if (value == "0" && mentioned > 0) return std::nullopt;
    // An assignment from the command line often follows a declaration with the default.
    if (value || known) return value;
    ++mentioned;
  }
  if (const std::optional<QByteArray> passed = fromCaller(name, place)) return passed;
  return fromFile(name);
}

std::optional<QByteArray> HostValues::valueSetAt(const HostPlace& place, bool& known) {
  const Tokens code = place.function()->tokens;
  const auto at = static_cast<size_t>(place.token - code.data());
  known = true;
  if (at + 4 < code.size() && code[at + 1].text == "." && !assignedAt(code, at + 3).empty())
    return fromPieces(place);
  if (at > 1 && code[at + 1].text == ";" && code[at - 2].text == "typedef")
    return evaluate(code.subspan(at - 1, 1), place);
  if (const std::optional<HostCall> call = callThatSets(place)) {
    const std::string_view function = call->place.token->text;
    if (mentions(call->argument(1).tokens, {"cudaDevAttrMultiProcessorCount"})) return "sm_count";
    // So many fit on any GPU, whatever the kernel needs.
    if (function.starts_with("cudaOccupancyMaxActiveBlocks")) return "1";
    if (function == "cudaMallocPitch") return evaluate(call->argument(2).tokens, call->place);
  }
  bool construct = false;
  const Tokens initialiser = initialiserAt(code, at, construct);
  known = !initialiser.empty() && (construct || code[at - 1].isIdentifier());
  std::optional<QByteArray> value = evaluate(initialiser, place);
  if (!value || !construct) return value;
  return declaresDim3(code, at) ? std::optional("dim3(" + *value + ')') : std::nullopt;
}

/// `place` is that of the last of some assignments such as "grid.x = 4".
std::optional<QByteArray> HostValues::fromPieces(const HostPlace& place) {
  const Tokens code = place.function()->tokens;
  const Tokens last = assignedAt(code, static_cast<size_t>(place.token - code.data()) + 3);
  const Tokens upTo(code.data(), last.data() + last.size());
  const std::string_view name = place.token->text;
  if (!(place.token + 2)->isAnyOf({"x", "y", "z"})) return std::nullopt;
  const auto first = std::ranges::find(upTo, name, &Token::text);
  const std::vector<Tokens> constructed =
      first[1].isAnyOf({"(", "{"}) ? splitAtCommas(insideBrackets({first, upTo.end()}, 1))
                                   : std::vector<Tokens>();
  QByteArrayList parts;
  for (const std::string_view axis : {"x", "y", "z"}) {
    Tokens part = lastAssigned(upTo, {name, ".", axis});
    if (part.empty() && std::cmp_less(parts.size(), constructed.size()))
      part = constructed[static_cast<size_t>(parts.size())];
    const std::optional<QByteArray> value = part.empty() ? "1" : evaluate(part, place);
    if (!value) return std::nullopt;
    parts.append(*value);
  }
  while (parts.size() > 1 && parts.last() == "1") parts.removeLast();
  return "dim3(" + parts.join(", ") + ')';
}

std::optional<QByteArray> HostValues::fromCaller(const Token& name, const HostPlace& place) {
  if (place.caller) {
    const std::optional<HostExpression> passed = passedFor(name, place);
    return passed ? evaluate(passed->tokens, passed->place) : deduce(name, place);
  }
  const Declaration* function = place.function();
  if (function == nullptr || (!mentions(function->templateParameters, {name.text}) &&
                              !mentions(function->parameters.value_or(Tokens()), {name.text})))
    return std::nullopt;
  for (const HostCall& call : callsOf(set_, *function)) {
    if (const auto value = evaluate(argumentFor(name, *function, call), call.place)) return value;
  }
  return std::nullopt;
}

/// A template parameter of a host function, from what its caller passes for "T x" or "T* x".
std::optional<QByteArray> HostValues::deduce(const Token& name, const HostPlace& place) {
  const Declaration* function = place.function();
  if (function == nullptr || !mentions(function->templateParameters, {name.text}))
    return std::nullopt;
  for (const Tokens parameter : splitAtCommas(function->parameters.value_or(Tokens()), true)) {
    if (!mentions(parameter, {name.text}) || mentions(parameter, {"<", ":"})) continue;
    const std::optional<HostExpression> passed = passedFor(parameter.back(), place);
    if (auto type = passed ? evaluate(typeTokensOf(*passed), passed->place) : std::nullopt)
      return type;
  }
  return std::nullopt;
}

std::optional<QByteArray> HostValues::fromFile(const Token& name) {
  for (const Source& source : set_.sources()) {
    for (const Declaration& declaration : source.outline.declarations) {
      if (std::ranges::find(declaration.names, name.text) == declaration.names.end()) continue;
      // A line cannot call a constructor of the host's.
      if (isBuiltByHost(declaration)) return std::nullopt;
      if (!declaration.isHost()) return name.bytes();
      bool construct = false;
      const size_t at = findOutsideBrackets(declaration.tokens, name.text);
      const Tokens initialiser = initialiserAt(declaration.tokens, at, construct);
      const auto value = evaluate(initialiser, {&source, declaration.tokens.data()});
      // Such a variable is there to be set by some function.
      if (value && value != "0") return construct ? "dim3(" + *value + ')' : *value;
    }
  }
  return std::nullopt;
}

std::optional<QByteArray> HostValues::typeOf(const HostExpression& variable) {
  return valueOf({typeTokensOf(variable), variable.place});
}

HostVariable HostValues::variableOf(const HostExpression& expression) const {
  Tokens path = withoutCasts(expression.tokens);
  while (!path.empty() && path[0].isAnyOf({"&", "*"})) path = withoutCasts(path.subspan(1));
  if (path.empty() || pathLength(path, true) != path.size()) return {};
  HostVariable variable;
  if (const auto passed = passedFor(path[0], expression.place)) variable = variableOf(*passed);
  if (variable.key.isEmpty()) {
    variable.key = variable.name = path[0].bytes();
    const bool local = !isFileVariable(set_, path[0], expression.place);
    for (const HostPlace* call = &expression.place; local && call != nullptr;
         call = call->caller.get()) {
      const void* frame =
          call == &expression.place ? static_cast<const void*>(call->function()) : call->token;
      variable.key += '@' + QByteArray::number(reinterpret_cast<quintptr>(frame), 36);
    }
  }
  for (size_t at = 1; at < path.size(); ++at) {
    if (path[at].text == "[") {
      variable.group = variable.key;
      variable.key += '[' + spell(insideBrackets(path, at)).replace(' ', "") + ']';
      at = closingBracket(path, at);
    } else if (path[at].isIdentifier()) {
      variable.key += '.' + (variable.name = path[at].bytes());
    }
  }
  return variable;
}

/// What a name was first given, if that may be another pointer or a function's result.
std::optional<HostExpression> HostValues::aliasOf(Tokens path, const HostPlace& place) const {
  if (path.size() != 1) return std::nullopt;
  if (const std::optional<HostExpression> passed = passedFor(path[0], place)) return passed;
  const Tokens code = place.codeBefore();
  for (size_t at = 1; at + 1 < code.size(); ++at) {
    if (code[at].text != path[0].text || code[at - 1].isAnyOf({".", ">"})) continue;
    // It has a value by now, so a later assignment is part of a swap.
    if (code[at - 1].isAnyOf({"&", "="}) && code[at + 1].text != "=") break;
    const Tokens value = assignedAt(code, at + 1);
    if (!value.empty() && !value[0].isAnyOf({"0", "NULL", "nullptr"}))
      return HostExpression{value, place.at(code[at])};
  }
  return std::nullopt;
}

HostVariable HostValues::originOf(const HostExpression& pointer, int depth) const {
  constexpr int kMostAliases = 16;
  const Tokens tokens = withoutCasts(pointer.tokens);
  const HostPlace& place = pointer.place;
  if (tokens.empty() || depth > kMostAliases || tokens[0].isAnyOf({"NULL", "nullptr"})) return {};
  const auto originOfPart = [&](Tokens part) { return originOf({part, place}, depth + 1); };
  if (const size_t ask = findOutsideBrackets(tokens, "?"); ask < tokens.size()) {
    const size_t colon = std::min(findOutsideBrackets(tokens, ":", ask), tokens.size() - 1);
    HostVariable first = originOfPart(tokens.first(std::max(colon, ask + 1)).subspan(ask + 1));
    first.group = std::min(first.key, originOfPart(tokens.subspan(colon + 1)).key);
    return first;
  }
  const size_t plus = findOutsideBrackets(tokens, "+");
  const size_t subscript = findOutsideBrackets(tokens, "[");
  if (plus < tokens.size() || (tokens[0].text == "&" && subscript < tokens.size())) {
    const bool sum = plus < tokens.size();
    HostVariable base = originOfPart(sum ? tokens.first(plus) : tokens.subspan(1, subscript - 1));
    base.offset = {sum ? tokens.subspan(plus + 1) : insideBrackets(tokens, subscript), place};
    return base;
  }
  const std::optional<HostCall> call = callAt(place.at(tokens[0]));
  if (call && tokens.size() > 1) {
    const std::optional<HostPlace> body = enter(set_, *call);
    const Tokens code = body ? body->function()->body : Tokens();
    for (size_t at = code.size(); at-- > 0;) {
      if (code[at].text != "return") continue;
      const Tokens result = code.first(findOutsideBrackets(code, ";", at)).subspan(at + 1);
      return originOf({result, body->at(code[at])}, depth + 1);
    }
    return {};
  }
  const Tokens named = tokens.subspan(tokens[0].isAnyOf({"&", "*"}) ? 1 : 0);
  const Tokens path = named.first(pathLength(named, true));
  const std::optional<HostExpression> alias = aliasOf(path, place);
  HostVariable origin = alias ? originOf(*alias, depth + 1) : HostVariable();
  const HostVariable own = variableOf({path, place});
  // A function that makes buffers has one name for them all.
  if (alias && !alias->tokens.empty() && callAt(alias->place.at(alias->tokens[0])))
    origin.name = own.name;
  return origin.key.isEmpty() ? own : origin;
}

}  // namespace kernelpad
