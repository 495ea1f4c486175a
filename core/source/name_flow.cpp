#include "core/source/name_flow.h"

#include <cmath>

#include "core/source/experiment.h"
#include "core/source/host_code.h"

namespace kernelpad {
namespace {

bool isWholeType(const Token& token) {
  return token.isAnyOf({"int", "unsigned", "long", "size_t", "uint", "int64_t", "uint64_t"});
}

/// Works out + - * / << and >> of numbers, casts and names.
class WholeArithmetic {
 public:
  using Names = std::function<std::optional<qint64>(const Token&)>;

  WholeArithmetic(Tokens tokens, Names names) : rest_(tokens), names_(std::move(names)) {}

  std::optional<qint64> value() {
    constexpr size_t kMostTokens = 64;
    const double result = rest_.size() > kMostTokens ? NAN : shift();
    if (!rest_.empty() || !std::isfinite(result) || std::abs(result) > 0x1p52 ||
        result != std::trunc(result))
      return std::nullopt;
    return static_cast<qint64>(result);
  }

 private:
  bool take(std::string_view text, size_t times = 1) {
    if (rest_.size() < times || rest_[0].text != text || rest_[times - 1].text != text)
      return false;
    rest_ = rest_.subspan(times);
    return true;
  }

  double shift() {
    const double left = sum();
    if (take("<", 2)) return left * std::exp2(sum());
    return take(">", 2) ? std::floor(left / std::exp2(sum())) : left;
  }

  double sum() {
    double total = product();
    for (;;) {
      const bool adds = take("+");
      if (!adds && !take("-")) return total;
      total += adds ? product() : -product();
    }
  }

  double product() {
    double total = operand();
    for (;;) {
      const bool multiplies = take("*");
      if (!multiplies && !take("/")) return total;
      total = multiplies ? total * operand() : std::trunc(total / operand());
    }
  }

  double operand() {
    if (rest_.size() > 1 && rest_[1].text == "<" && take("static_cast"))
      rest_ = rest_.subspan(std::min(matchingAngle(rest_, 0) + 1, rest_.size()));
    if (rest_.size() > 1 && isWholeType(rest_[0])) rest_ = rest_.subspan(1);
    if (take("(")) {
      const bool casts = !rest_.empty() && isWholeType(rest_[0]);
      while (!rest_.empty() && isWholeType(rest_[0])) rest_ = rest_.subspan(1);
      if (casts) return take(")") ? operand() : NAN;
      const double inner = shift();
      return take(")") ? inner : NAN;
    }
    if (rest_.empty()) return NAN;
    const Token& token = std::exchange(rest_, rest_.subspan(1))[0];
    if (token.kind == Token::Kind::Number) return numberIn(token);
    const std::optional<qint64> named = token.isIdentifier() ? names_(token) : std::nullopt;
    return named ? static_cast<double>(*named) : NAN;
  }

  static double numberIn(const Token& token) {
    QByteArray digits = token.bytes().toLower().replace('\'', "");
    while (digits.endsWith('u') || digits.endsWith('l')) digits.chop(1);
    bool read = false;
    if (const qint64 whole = digits.toLongLong(&read, 0); read) return static_cast<double>(whole);
    const double real = digits.toDouble(&read);
    return read ? real : NAN;
  }

  Tokens rest_;
  Names names_;
};

std::optional<qint64> plainNumberIn(Tokens tokens) {
  return WholeArithmetic(tokens, [](const Token& /*name*/) { return std::optional<qint64>(); })
      .value();
}

/// All of it if it is a plain number. Of a product such as "1024 * 1024 * chunks" it is the
/// numbers, if they come to much. Otherwise it is empty.
Tokens plainPartOf(Tokens value) {
  constexpr qint64 kLeastFactor = 4096;
  if (plainNumberIn(value)) return value;
  value = withoutCasts(value);
  if (mentions(value, {"+", "-", "/", "<", ">", "?", ",", "%", "sizeof"})) return {};
  const auto isNumber = [&](size_t at) { return value[at].kind == Token::Kind::Number; };
  for (size_t first = 0; first < value.size(); ++first) {
    if (value[first].opens()) first = closingBracket(value, first);
    if (first >= value.size() || !isNumber(first)) continue;
    size_t last = first;
    while (last + 2 < value.size() && value[last + 1].text == "*" && isNumber(last + 2)) last += 2;
    const Tokens run = value.subspan(first, last - first + 1);
    if (plainNumberIn(run) >= kLeastFactor) return run;
  }
  return {};
}

}  // namespace

std::optional<SizeConstant> plainConstant(const QString& name, Tokens value,
                                          const SourceFile& file) {
  const std::optional<qint64> number = plainNumberIn(value);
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
        values_[line[2].text].push_back({macroBody(line), source, true});
    }
    addAssignments(*source);
  }
  addArguments(sources);
}

void NameFlow::addAssignments(const Source& source) {
  const Tokens code = source.code;
  for (size_t at = 2; at + 1 < code.size(); ++at) {
    const Token& before = code[at - 1];
    if (code[at].isAnyOf({"(", "{"}) && before.isIdentifier() &&
        (code[at - 2].text == "dim3" || isWholeType(code[at - 2]))) {
      values_[before.text].push_back(
          {insideBrackets(code, at), &source, code[at - 2].text != "dim3"});
    }
    const Tokens value = assignedAt(code, at);
    const bool updates = before.isAnyOf({"*", "+", "-", "/"});
    size_t name = at - (updates ? 2 : 1);
    if (value.empty() || !code[name].isIdentifier()) continue;
    // As in "grid.x = 4".
    const bool isAxis =
        name > 1 && code[name - 1].text == "." && code[name].isAnyOf({"x", "y", "z"});
    if (isAxis) name -= 2;
    values_[code[name].text].push_back({value, &source, !updates && !isAxis});
  }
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
            values_[declared.back().text].push_back({call->arguments[at], source});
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

QList<SizeConstant> NameFlow::constantsIn(const std::vector<Tokens>& expressions) const {
  QList<SizeConstant> constants;
  for (const std::string_view name : namesIn(expressions)) {
    for (const Value& value : values_.at(name)) {
      const Tokens plain = value.defines ? plainPartOf(value.tokens) : Tokens();
      if (const auto constant = plainConstant(bytesOf(name), plain, value.source->file))
        constants.append(*constant);
    }
  }
  std::ranges::sort(constants, {}, [](const SizeConstant& constant) {
    return std::tuple(-constant.value, constant.edit.file, constant.edit.replacement.line,
                      constant.edit.replacement.column);
  });
  return constants;
}

std::optional<qint64> NameFlow::valueOf(Tokens expression, int depth) const {
  constexpr int kDeepest = 4;
  const auto named = [&](const Token& name) -> std::optional<qint64> {
    const auto found = values_.find(name.text);
    if (depth == kDeepest || found == values_.end() || found->second.size() != 1) return {};
    return valueOf(found->second[0].tokens, depth + 1);
  };
  return WholeArithmetic(expression, named).value();
}

}  // namespace kernelpad
