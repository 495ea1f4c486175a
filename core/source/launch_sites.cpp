#include "core/source/launch_sites.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

constexpr int kMostSteps = 64;
constexpr qsizetype kMostInstancesOfAKernel = 4;
constexpr int kMostSitesOfAKernel = 16;

/// What stands within the brackets that open at `open`.
Tokens inside(Tokens tokens, size_t open) {
  return tokens.subspan(open + 1, closingBracket(tokens, open) - open - 1);
}

std::optional<LaunchSite> siteAt(const Source& source, size_t open) {
  constexpr size_t kLongestLaunch = 1000;  // in tokens
  const Tokens code =
      Tokens(source.code).first(std::min(source.code.size(), open + kLongestLaunch));
  const size_t close = findTriple(code, ">", open + 3);
  if (close + 3 >= code.size() || code[close + 3].text != "(") return std::nullopt;
  LaunchSite site{&source};
  size_t name = open - 1;
  if (code[name].text == ">") {
    const size_t angle = matchingAngle(code, name, -1);
    if (angle == 0 || angle >= name) return std::nullopt;
    site.templateArguments = splitAtCommas(code.subspan(angle + 1, name - angle - 1), true);
    name = angle - 1;
  }
  site.name = &code[name];
  site.configuration = splitAtCommas(code.subspan(open + 3, close - open - 3));
  site.arguments = splitAtCommas(inside(code, close + 3));
  return site.configuration.size() >= 2 ? std::optional(site) : std::nullopt;
}

bool needsNoLookUp(const Token& token) {
  static const QRegularExpression builtIn(
      "^(sizeof|static_cast|true|false|const|unsigned|signed|bool|char|short|int|long|float|double|"
      "size_t|uint|u?int\\d+_t|"
      "dim3|(u?char|u?short|u?int|float|double)[234]|(__)?half2?|(__)?nv_bfloat162?|ceilf?|sqrtf?|"
      "min|max)$");
  return builtIn.match(token.bytes()).hasMatch();
}

QByteArray bracketed(const QByteArray& value) {
  const std::vector<Token> tokens = tokenize(value);
  const bool call = tokens.size() > 2 && tokens[0].isIdentifier() && tokens[1].text == "(" &&
                    closingBracket(tokens, 1) + 1 == tokens.size();
  const bool type =
      !tokens.empty() && tokens[0].isIdentifier() &&
      (tokens.back().text == ">" || std::ranges::all_of(tokens, &Token::isIdentifier));
  return tokens.size() == 1 || call || type ? value : '(' + value + ')';
}

/// What the name at `at` is set to there, or empty. `construct` is set for "dim3 name(x, y)".
Tokens initialiserAt(Tokens code, size_t at, bool& construct) {
  if (at == 0 || at + 2 >= code.size() || code[at - 1].isAnyOf({".", ">"})) return {};
  construct = code[at + 1].isAnyOf({"(", "{"}) && code[at - 1].isAnyOf({"dim3", ","});
  if (construct) return inside(code, at + 1);
  if (code[at + 1].text != "=" || code[at + 2].text == "=") return {};
  size_t end = at + 2;
  while (end < code.size() && !code[end].isAnyOf({";", "}", ","}))
    end = std::min(code[end].opens() ? closingBracket(code, end) + 1 : end + 1, code.size());
  return code.subspan(at + 2, end - at - 2);
}

}  // namespace

std::vector<LaunchSite> findLaunchSites(const SourceSet& set) {
  std::vector<LaunchSite> sites;
  for (const Source& source : set.sources()) {
    for (size_t at = 0; at < source.code.size(); ++at) {
      if (!opensLaunch(source.code, at)) continue;
      if (const std::optional<LaunchSite> site = siteAt(source, at)) sites.push_back(*site);
    }
  }
  return sites;
}

HostValues::HostValues(const SourceSet& set, const LaunchSite& site,
                       QHash<QByteArray, QByteArray> renamed)
    : set_(set), site_{site.source, site.name}, renamed_(std::move(renamed)) {}

Tokens HostValues::codeBefore(Place place) {
  const Declaration* function = place.source->declarationAt(place.token->offset);
  return function == nullptr ? Tokens() : Tokens(function->tokens.data(), place.token);
}

std::optional<QByteArray> HostValues::valueOf(Tokens expression) {
  steps_ = kMostSteps;
  return evaluate(expression, site_);
}

std::optional<QByteArray> HostValues::evaluate(Tokens expression, Place place) {
  static const QRegularExpression roundsUp(
      "^(c_?div|ceil_?div|i?div_?up|div_?ceil|div_?round_?up)$",
      QRegularExpression::CaseInsensitiveOption);
  QByteArray text;
  for (size_t at = 0; at < expression.size(); ++at) {
    const Token& token = expression[at];
    if (at > 0 && token.offset != expression[at - 1].end()) text += ' ';
    if (token.isAnyOf({"[", "&", "{"}) || token.kind == Token::Kind::Literal) return std::nullopt;
    if (token.text == "std" && at + 3 < expression.size()) {
      at += 2;
    } else if (token.text == "ceil" && at + 1 < expression.size() &&
               !mentions(expression, {"float", "double"})) {
      // Device code has no ceil of an integer.
      text += "ceil(0.0 + ";
      ++at;
    } else if (!token.isIdentifier() || needsNoLookUp(token) ||
               (at > 0 && expression[at - 1].text == ".")) {
      text += token.bytes();
    } else if (roundsUp.match(token.bytes()).hasMatch() &&
               set_.macros().find(token.text) == nullptr) {
      text += "ceil_div";
    } else if (const std::optional<QByteArray> value = lookUp(token, place)) {
      text += expression.size() == 1 ? *value : bracketed(*value);
    } else {
      return std::nullopt;
    }
  }
  return text.isEmpty() ? std::nullopt : std::optional(text);
}

std::optional<QByteArray> HostValues::lookUp(const Token& name, Place place) {
  if (renamed_.contains(name.bytes())) return renamed_[name.bytes()];
  if (set_.macros().find(name.text) != nullptr) return name.bytes();
  if (--steps_ < 0) return std::nullopt;
  const Declaration* function = place.source->declarationAt(place.token->offset);
  if (function == nullptr) return fromFile(name);
  const Tokens code = function->tokens;
  int mentioned = 0;
  int tried = 0;
  for (size_t at = codeBefore(place).size(); at-- > 0;) {
    if (code[at].text != name.text) continue;
    ++mentioned;
    // "grid.x = ..." builds a value in pieces.
    if (at + 4 < code.size() && code[at + 1].text == "." && code[at + 3].text == "=" &&
        code[at + 4].text != "=")
      return std::nullopt;
    if (at > 1 && code[at + 1].text == ";" && code[at - 2].text == "typedef")
      return evaluate(code.subspan(at - 1, 1), {place.source, &code[at]});
    bool construct = false;
    const Tokens initialiser = initialiserAt(code, at, construct);
    if (initialiser.empty()) continue;
    if (++tried > kMostSteps) return std::nullopt;
    const std::optional<QByteArray> value = evaluate(initialiser, {place.source, &code[at]});
    // A zero that is used again was most likely there for a call to overwrite.
    if (value == "0" && mentioned > 1) return std::nullopt;
    // An assignment from the command line often follows a declaration with the default.
    if (value) return construct ? "dim3(" + *value + ')' : *value;
    if (construct || code[at - 1].isIdentifier()) return std::nullopt;
  }
  const bool parameter = mentions(function->templateParameters, {name.text}) ||
                         mentions(function->parameters.value_or(Tokens()), {name.text});
  if (const auto passed = parameter ? fromCaller(name, *function) : std::nullopt) return passed;
  return fromFile(name);
}

std::optional<QByteArray> HostValues::fromCaller(const Token& name, const Declaration& function) {
  const auto position = [&](Tokens list) {
    const QList<ScannedParameter> all = scanParameters(list);
    const auto found = std::ranges::find(all, name.bytes(), &ScannedParameter::name);
    return found == all.end() ? SIZE_MAX : static_cast<size_t>(found - all.begin());
  };
  const size_t inTemplate = position(function.templateParameters);
  const size_t inCall = position(function.parameters.value_or(Tokens()));
  if (function.names.empty()) return std::nullopt;
  for (const Source& source : set_.sources()) {
    const Tokens code = source.code;
    for (size_t at = 0; at + 2 < code.size() && steps_ > 0; ++at) {
      if (code[at].text != function.names.back() ||
          source.declarationAt(code[at].offset) == &function)
        continue;
      const size_t open = code[at + 1].text == "<" ? matchingAngle(code, at + 1) + 1 : at + 1;
      if (open >= code.size() || code[open].text != "(") continue;
      const Tokens angles = open > at + 1 ? code.subspan(at + 2, open - at - 3) : Tokens();
      const auto given =
          inTemplate != SIZE_MAX ? splitAtCommas(angles, true) : splitAtCommas(inside(code, open));
      const size_t index = std::min(inTemplate, inCall);
      if (const auto value =
              index < given.size() ? evaluate(given[index], {&source, &code[at]}) : std::nullopt)
        return value;
    }
  }
  return std::nullopt;
}

std::optional<QByteArray> HostValues::fromFile(const Token& name) {
  for (const Source& source : set_.sources()) {
    for (const Declaration& declaration : source.outline.declarations) {
      if (std::ranges::find(declaration.names, name.text) == declaration.names.end()) continue;
      if (!declaration.isHost()) return name.bytes();
      bool construct = false;
      const size_t at = findOutsideBrackets(declaration.tokens, name.text);
      const Tokens initialiser = initialiserAt(declaration.tokens, at, construct);
      const auto value = evaluate(initialiser, {&source, declaration.tokens.data()});
      if (value) return construct ? "dim3(" + *value + ')' : *value;
    }
  }
  return std::nullopt;
}

std::optional<QByteArray> HostValues::typeOf(Tokens variable) {
  if (variable.size() != 1) return std::nullopt;
  const Tokens code = codeBefore(site_);
  const auto name = std::ranges::find(code, variable[0].text, &Token::text);
  if (name == code.end()) return std::nullopt;
  auto start = name;
  const bool parameter = std::ranges::find(code.begin(), name, "{", &Token::text) == name;
  while (start != code.begin() &&
         !(start - 1)->isAnyOf({";", "{", "}", "(", parameter ? "," : ";"}))
    --start;
  while (start != name && start->isAnyOf({"const", "static"})) ++start;
  auto end = std::ranges::find_if_not(start, name, &Token::isIdentifier);
  if (end != name && end->text != "*" && end != start) --end;  // that was an earlier variable
  return valueOf({start, end});
}

std::optional<QByteArray> HostValues::bytesOf(Tokens pointer) {
  if (pointer.size() != 1) return std::nullopt;
  const Tokens code = codeBefore(site_);
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    if (!code[at].isAnyOf({"cudaMalloc", "cudaMallocManaged", "cudaMallocAsync"})) continue;
    const std::vector<Tokens> arguments = splitAtCommas(inside(code, at + 1));
    if (arguments.size() >= 2 && mentions(arguments[0], {pointer[0].text}))
      return valueOf(arguments[1]);
  }
  return std::nullopt;
}

QByteArrayList templateArgumentsAt(const SourceSet& set, const LaunchSite& site,
                                   const ScannedKernel& kernel) {
  HostValues host(set, site);
  QByteArrayList arguments;
  for (const ScannedParameter& parameter : kernel.templateParameters) {
    const auto index = static_cast<size_t>(arguments.size());
    std::optional<QByteArray> value;
    if (index < site.templateArguments.size()) value = host.valueOf(site.templateArguments[index]);
    const QRegularExpression deduces("^(const )?" + QRegularExpression::escape(parameter.name) +
                                     R"(( const)? ?\*?( ?const| ?__restrict__)*$)");
    for (size_t at = 0;
         index >= site.templateArguments.size() && !value && at < site.arguments.size(); ++at) {
      if (deduces.match(kernel.parameters.value(static_cast<qsizetype>(at)).type).hasMatch())
        value = host.typeOf(site.arguments[at]);
    }
    arguments.append(value.value_or(QByteArray()));
  }
  // Those that are left out at the end take their defaults.
  while (std::ssize(site.templateArguments) < arguments.size() && arguments.last().isEmpty() &&
         kernel.templateParameters[arguments.size() - 1].hasDefault())
    arguments.removeLast();
  return arguments;
}

QByteArrayList instancesLaunched(const SourceSet& set) {
  QByteArrayList instances;
  std::unordered_multimap<std::string_view, const ScannedKernel*> templates;
  for (const Source& source : set.sources()) {
    for (const ScannedKernel& kernel : source.kernels) {
      if (!kernel.templateParameters.isEmpty()) templates.emplace(viewOf(kernel.name), &kernel);
    }
  }
  QHash<QByteArray, int> tried;
  QHash<QByteArray, qsizetype> found;
  for (const LaunchSite& site :
       templates.empty() ? std::vector<LaunchSite>() : findLaunchSites(set)) {
    // The address of an overloaded name cannot be taken.
    if (templates.count(site.name->text) != 1) continue;
    const ScannedKernel& kernel = *templates.find(site.name->text)->second;
    if (++tried[kernel.name] > kMostSitesOfAKernel || found[kernel.name] == kMostInstancesOfAKernel)
      continue;
    const QByteArrayList arguments = templateArgumentsAt(set, site, kernel);
    const QByteArray instance = kernel.scope + kernel.name + '<' + arguments.join(", ") + '>';
    if (arguments.contains(QByteArray()) || instances.contains(instance)) continue;
    instances.append(instance);
    ++found[kernel.name];
  }
  return instances;
}

}  // namespace kernelpad
