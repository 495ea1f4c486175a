#include "core/source/name_flow.h"

#include "core/source/experiment.h"
#include "core/source/host_code.h"
#include "core/source/whole_arithmetic.h"

namespace kernelpad {
namespace {

/// How far a value is followed from name to name.
constexpr int kDeepestName = 4;

/// All of it if it is a plain number. Of a product such as "1024 * 1024 * chunks" it is the
/// numbers, if they come to much. Otherwise it is empty.
Tokens plainPartOf(Tokens value) {
  constexpr qint64 kLeastFactor = 4096;
  if (wholeValueOf(value)) return value;
  value = withoutCasts(value);
  if (mentions(value, {"+", "-", "/", "<", ">", "?", ",", "%", "sizeof"})) return {};
  const auto isNumber = [&](size_t at) { return value[at].kind == Token::Kind::Number; };
  for (size_t first = 0; first < value.size(); ++first) {
    if (value[first].opens()) first = closingBracket(value, first);
    if (first >= value.size() || !isNumber(first)) continue;
    size_t last = first;
    while (last + 2 < value.size() && value[last + 1].text == "*" && isNumber(last + 2)) last += 2;
    const Tokens run = value.subspan(first, last - first + 1);
    if (wholeValueOf(run) >= kLeastFactor) return run;
  }
  return {};
}

/// Both results of "a ? b : c", or else all of it.
std::vector<Tokens> choicesIn(Tokens value) {
  const Tokens bare = withoutCasts(value);
  const size_t question = findOutsideBrackets(bare, "?");
  for (size_t colon = question; colon < bare.size(); colon += 2) {
    colon = findOutsideBrackets(bare, ":", colon);
    if (colon + 1 < bare.size() && bare[colon + 1].text != ":")
      return {bare.first(colon).subspan(question + 1), bare.subspan(colon + 1)};
  }
  return {value};
}

/// To change one of several equal numbers would set sizes at odds that must agree.
bool standsOnce(Tokens number, Tokens code) {
  const auto find = [&](Tokens within) {
    return std::ranges::search(within, number, {}, &Token::text, &Token::text);
  };
  const auto first = find(code);
  return find(Tokens(first.end(), code.end())).empty();
}

bool readsNumberFromArgument(Tokens value) {
  return mentions(value, {"argv", "optarg"}) &&
         mentions(value, {"atoi", "atol", "atoll", "atof", "strtol", "strtoll", "strtoul",
                          "strtoull", "strtod", "stoi", "stol", "stoll", "stoul", "stoull", "stod",
                          "getCmdLineArgumentInt"});
}

/// Of "argv[2]" it is 2. It is 0 if there is no such number.
int argumentIndexIn(Tokens value) {
  constexpr qint64 kMostArguments = 1000;
  for (size_t at = 0; at + 1 < value.size(); ++at) {
    if (value[at].text == "argv" && value[at + 1].text == "[")
      return static_cast<int>(std::clamp<qint64>(
          wholeValueOf(insideBrackets(value, at + 1)).value_or(0), 0, kMostArguments));
  }
  return 0;
}

/// As in "1 << atoi(argv[1])".
bool shiftsByArgument(Tokens value) {
  for (size_t at = 2; at < value.size(); ++at) {
    if (value[at - 2].text == "<" && value[at - 1].text == "<" && value[at].isIdentifier() &&
        readsNumberFromArgument(value.subspan(at)))
      return true;
  }
  return false;
}

/// From the start of the statement that has `at`, unless that is very far.
Tokens statementUpTo(Tokens code, size_t at) {
  constexpr size_t kFarthest = 64;
  size_t first = at;
  while (first > 0 && at - first < kFarthest && !code[first - 1].isAnyOf({";", "{", "}"})) --first;
  return code.subspan(first, at - first);
}

}  // namespace

std::optional<SizeConstant> plainConstant(const QString& name, Tokens value,
                                          const SourceFile& file) {
  const std::optional<qint64> number = wholeValueOf(value);
  if (!number) return std::nullopt;
  const QString old = file.textOf(spanOf(value));
  const Diagnostic at = file.diagnostic(spanOf(value), {});
  // A number such as 100.0 is no size, but 1.0e9 may be.
  if (old.contains('\n') || (old.contains('.') && !old.contains('e'))) return std::nullopt;
  return SizeConstant{name, *number, {file.name(), old, {*at.line, *at.column, at.length}}};
}

NameFlow::NameFlow(const std::vector<const Source*>& sources) {
  for (const Source* source : sources) {
    for (const std::vector<Token>& line : source->hashLines) {
      if (line.size() > 3 && line[1].text == "define")
        values_[line[2].text].push_back({macroBody(line), source, Role::Defines});
    }
    const Tokens code = source->code;
    for (size_t at = 2; at + 2 < code.size(); ++at) {
      addAssignment(*source, at);
      addVectors(*source, at);
      if (code[at].isIdentifier()) addSideEffect(*source, at);
      if (code[at].text == "for") addLoop(*source, insideBrackets(code, at + 1));
    }
  }
  addArguments(sources);
}

void NameFlow::addAssignment(const Source& source, size_t at) {
  const Tokens code = source.code;
  const Token& before = code[at - 1];
  if (code[at].isAnyOf({"(", "{"}) && before.isIdentifier() &&
      (code[at - 2].text == "dim3" || isWholeType(code[at - 2]))) {
    values_[before.text].push_back({insideBrackets(code, at), &source,
                                    code[at - 2].text == "dim3" ? Role::Changes : Role::Defines});
  }
  const Tokens value = assignedAt(code, at);
  if (value.empty()) return;
  Role role = Role::Defines;
  size_t name = at - 1;
  if (before.isAnyOf({"*", "+", "-", "/"})) {
    role = before.isAnyOf({"*", "+"}) ? Role::Raises : Role::Changes;
    --name;
  } else if (at > 2 && before.isAnyOf({"<", ">"}) && code[at - 2].text == before.text) {
    role = before.text == "<" ? Role::Raises : Role::Changes;
    name -= 2;
  } else if (at > 3 && before.text == "]" && value[0].text == "{") {
    name -= code[at - 2].text == "[" ? 2 : 3;
  }
  if (!code[name].isIdentifier()) return;
  // As in "grid.x = 4".
  if (name > 1 && code[name - 1].text == "." && code[name].isAnyOf({"x", "y", "z"})) {
    values_[code[name - 2].text].push_back({value, &source});
  } else if (value[0].text == "{") {
    addList(source, code[name].text, value);
  } else {
    values_[code[name].text].push_back({value, &source, role});
  }
}

void NameFlow::addList(const Source& source, std::string_view name, Tokens value) {
  // A longer one is data.
  constexpr size_t kMostSizes = 24;
  const std::vector<Tokens> elements = splitAtCommas(insideBrackets(value, 0));
  if (elements.size() > kMostSizes) return;
  for (const Tokens element : elements) values_[name].push_back({element, &source, Role::Defines});
}

void NameFlow::addVectors(const Source& source, size_t at) {
  const Tokens code = source.code;
  const auto addLength = [&](const Token& name, size_t open) {
    const std::vector<Tokens> arguments = splitAtCommas(insideBrackets(code, open));
    if (!arguments.empty()) values_[name.text].push_back({arguments[0], &source, Role::Passed});
  };
  if (code[at].text == "resize" && code[at - 1].text == ".") addLength(code[at - 2], at + 1);
  const bool onDevice = code[at].isAnyOf({"device_vector", "universal_vector"});
  if ((!onDevice && !code[at].isAnyOf({"vector", "host_vector"})) || code[at + 1].text != "<")
    return;
  for (size_t name = matchingAngle(code, at + 1) + 1; name + 1 < code.size();) {
    if (code[name].text == "&") ++name;
    if (name + 1 == code.size() || !code[name].isIdentifier()) return;
    if (onDevice) deviceVectors_.insert(code[name].text);
    if (code[name + 1].text != "(") return;
    addLength(code[name], name + 1);
    name = closingBracket(code, name + 1) + 2;
    if (name >= code.size() || code[name - 1].text != ",") return;
  }
}

void NameFlow::addLoop(const Source& source, Tokens header) {
  const size_t startEnd = findOutsideBrackets(header, ";");
  if (startEnd == header.size()) {
    const size_t colon = findOutsideBrackets(header, ":");
    if (colon == 0 || colon + 1 >= header.size() || header[colon + 1].text == ":") return;
    const Tokens range = header.subspan(colon + 1);
    if (range[0].text == "{") addList(source, header[colon - 1].text, range);
    if (range[0].text != "{") values_[header[colon - 1].text].push_back({range, &source});
    return;
  }
  // One that tries several sizes does not start at 0, as nearly all others do.
  const Tokens condition =
      header.first(findOutsideBrackets(header, ";", startEnd + 1)).subspan(startEnd + 1);
  if (condition.size() > 2 && condition[1].text == "<" &&
      valueOf(assignedAt(header, findOutsideBrackets(header, "="))) > 0) {
    values_[condition[0].text].push_back(
        {condition.subspan(condition[2].text == "=" ? 3 : 2), &source, Role::Bounds});
  }
}

void NameFlow::addSideEffect(const Source& source, size_t at) {
  const Tokens code = source.code;
  const auto twice = [&](size_t first, std::string_view sign) {
    return code[first].text == sign && code[first + 1].text == sign;
  };
  Value value{{}, &source};
  if (twice(at - 2, "+") || twice(at + 1, "+")) {
    value.role = Role::Raises;
  } else if (twice(at - 2, ">") && mentions(statementUpTo(code, at), {"cin"})) {
    value.origin = Origin::Input;
  } else if (code[at - 1].text == "&" && code[at - 2].isAnyOf({"(", ","}) &&
             code[at + 1].isAnyOf({")", ","})) {
    const Tokens call = statementUpTo(code, at);
    if (mentions(call, {"scanf", "fscanf", "fread"})) value.origin = Origin::Input;
    if (mentions(call, {"sscanf"}) && mentions(call, {"argv", "optarg"}))
      value = {call, &source, Role::Changes, Origin::Argument};
  } else if (!twice(at - 2, "-") && !twice(at + 1, "-")) {
    return;
  }
  values_[code[at].text].push_back(value);
}

void NameFlow::addArguments(const std::vector<const Source*>& sources) {
  std::unordered_multimap<std::string_view, std::vector<Tokens>> parametersOf;
  for (const Source* source : sources) {
    for (const Declaration& function : source->outline.declarations) {
      if (function.kind != Declaration::Kind::Device && function.parameters &&
          !function.body.empty() && !function.names.empty())
        parametersOf.emplace(function.names.back(), splitAtCommas(*function.parameters, true));
    }
  }
  for (const Source* source : sources) {
    for (const Token& token : source->code) {
      const auto [first, end] = parametersOf.equal_range(token.text);
      const Declaration* around = first == end ? nullptr : source->declarationAt(token.offset);
      if (around == nullptr || around->body.empty() || &token < around->body.data()) continue;
      const std::optional<HostCall> call = callAt({source, &token});
      for (auto each = first; call && each != end; ++each) {
        for (size_t at = 0; at < std::min(each->second.size(), call->arguments.size()); ++at) {
          const Tokens declared =
              each->second[at].first(findOutsideBrackets(each->second[at], "="));
          if (!declared.empty())
            values_[declared.back().text].push_back({call->arguments[at], source, Role::Passed});
        }
      }
    }
  }
}

NameSet NameFlow::namesIn(const std::vector<Tokens>& expressions) const {
  NameSet names;
  std::vector<Tokens> pending = expressions;
  while (!pending.empty()) {
    const Tokens tokens = pending.back();
    pending.pop_back();
    for (const Token& token : tokens) {
      const auto found = values_.find(token.text);
      const bool isAxis =
          &token != tokens.data() && (&token)[-1].text == "." && token.isAnyOf({"x", "y", "z"});
      if (isAxis || found == values_.end() || !names.insert(token.text).second) continue;
      for (const Value& value : found->second) pending.push_back(value.tokens);
    }
  }
  return names;
}

std::vector<Tokens> NameFlow::inputsOf(Tokens expression) const {
  std::vector<Tokens> inputs{expression};
  for (const std::string_view name : namesIn({expression}))
    for (const Value& value : values_.at(name)) inputs.push_back(value.tokens);
  return inputs;
}

NameSet NameFlow::exponentsAmong(const NameSet& names, std::vector<Tokens> expressions) const {
  for (const std::string_view name : names)
    for (const Value& value : values_.at(name)) expressions.push_back(value.tokens);
  std::vector<Tokens> shifts;
  for (const Tokens tokens : expressions) {
    for (size_t at = 2; at < tokens.size(); ++at) {
      const bool shifted = tokens[at - 2].text == "<" && tokens[at - 1].text == "<";
      if (shifted)
        shifts.push_back(tokens[at].opens() ? insideBrackets(tokens, at) : tokens.subspan(at, 1));
      if (tokens[at - 2].text == "pow" && wholeValueOf(tokens.subspan(at, 1)) == 2)
        shifts.push_back(insideBrackets(tokens, at - 1));
    }
  }
  return namesIn(shifts);
}

QList<SizeConstant> NameFlow::constantsOf(std::string_view name, const Value& value,
                                          bool exponent) {
  constexpr qint64 kLargestExponent = 52;
  constexpr qint64 kLeastBareSize = 512;
  const Tokens tokens = value.tokens;
  QList<SizeConstant> constants;
  const Origin origin = readsNumberFromArgument(tokens) ? Origin::Argument : value.origin;
  if (origin != Origin::Source) {
    constants.append({.name = bytesOf(name),
                      .exponent = exponent || shiftsByArgument(tokens),
                      .origin = origin,
                      .argument = argumentIndexIn(tokens)});
  }
  if (value.role == Role::Raises || value.role == Role::Changes) return constants;
  for (const Tokens choice : choicesIn(tokens)) {
    const Tokens plain = plainPartOf(choice);
    std::optional<SizeConstant> constant = plainConstant(bytesOf(name), plain, value.source->file);
    if (!constant) continue;
    if (value.role == Role::Passed &&
        ((!exponent && constant->value < kLeastBareSize) || !standsOnce(plain, value.source->code)))
      continue;
    constant->exponent = exponent && constant->value > 0 && constant->value <= kLargestExponent;
    if (constant->exponent) constant->value = qint64{1} << constant->value;
    constants.append(*constant);
  }
  return constants;
}

QList<SizeConstant> NameFlow::constantsIn(const std::vector<Tokens>& expressions) const {
  const NameSet names = namesIn(expressions);
  const NameSet exponents = exponentsAmong(names, expressions);
  QList<SizeConstant> constants;
  for (const std::string_view name : names) {
    const std::vector<Value>& values = values_.at(name);
    const bool isRead = std::ranges::count(values, Origin::Input, &Value::origin) > 0;
    for (const Value& value : values) {
      if (!isRead || value.origin == Origin::Input)
        constants += constantsOf(name, value, exponents.contains(name));
    }
  }
  std::ranges::sort(constants, {}, [](const SizeConstant& constant) {
    return std::tuple(-constant.value, constant.edit.file, constant.edit.replacement.line,
                      constant.edit.replacement.column, constant.name, constant.argument);
  });
  constants.erase(std::ranges::unique(constants).begin(), constants.end());
  return constants;
}

std::optional<qint64> NameFlow::valueOf(Tokens expression, int depth) const {
  const auto named = [&](const Token& name) -> std::optional<qint64> {
    const auto found = values_.find(name.text);
    if (depth == kDeepestName || found == values_.end() || found->second.size() != 1) return {};
    return valueOf(found->second[0].tokens, depth + 1);
  };
  return wholeValueOf(expression, named);
}

std::optional<qint64> NameFlow::leastValueOf(Tokens expression, int depth) const {
  const auto found = expression.size() == 1 ? values_.find(expression[0].text) : values_.end();
  if (found == values_.end() || depth == kDeepestName) return valueOf(expression, depth);
  std::optional<qint64> least;
  for (const Value& value : found->second) {
    // A parameter may have the name of what is passed for it.
    const bool isItself = value.tokens.size() == 1 && value.tokens[0].text == found->first;
    if (value.role == Role::Raises || value.role == Role::Bounds || isItself) continue;
    const auto own =
        value.role == Role::Changes ? std::nullopt : leastValueOf(value.tokens, depth + 1);
    if (!own) return std::nullopt;
    least = std::min(least.value_or(*own), *own);
  }
  return least;
}

}  // namespace kernelpad
