#include <QHash>

#include <algorithm>
#include <numeric>

#include "core/model/counters.h"
#include "core/source/directive_lines.h"
#include "core/source/experiment.h"
#include "core/source/tolerance_words.h"

namespace kernelpad {
namespace {

// Each let is compiled again for every later line, so the work grows with the square.
constexpr qsizetype kMaxDirectives = 500;

using Parsed = tl::expected<void, Mistake>;

qsizetype editDistance(std::string_view a, std::string_view b) {
  std::vector<qsizetype> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    qsizetype diagonal = row[0]++;
    for (size_t at = 1; at < row.size(); ++at) {
      const qsizetype replaced = diagonal + (letter == b[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

bool isQualifiedName(Tokens tokens) {
  const auto qualifies = [](const Token& token) {
    return token.isIdentifier() || token.text == ":";
  };
  const auto areBothWords = [](const Token& one, const Token& next) {
    return one.isIdentifier() && next.isIdentifier();
  };
  return !tokens.empty() && tokens.back().isIdentifier() &&
         std::ranges::all_of(tokens, qualifies) &&
         std::ranges::adjacent_find(tokens, areBothWords) == tokens.end();
}

Tokens withoutLastComma(Tokens tokens) {
  return !tokens.empty() && tokens.back().text == "," ? tokens.first(tokens.size() - 1) : tokens;
}

Parsed checkOneValue(Tokens value) {
  const std::optional<Mistake> mistake = findStrayComma(value);
  return mistake ? tl::unexpected(*mistake) : Parsed();
}

class ExperimentParser {
 public:
  ExperimentParser(const SourceFile& file, QList<Diagnostic>& diagnostics)
      : file_(file), diagnostics_(diagnostics) {}

  Experiment parse() {
    const QList<DirectiveLine> lines = findDirectiveLines(file_, diagnostics_);
    if (lines.size() > kMaxDirectives) {
      report({{lines[kMaxDirectives].offset, 3},
              QString("a file may have %1 //> lines at most").arg(kMaxDirectives)});
      return {};
    }
    for (const DirectiveLine& line : lines) {
      if (const Parsed parsed = parseLine(line); !parsed) report(parsed.error());
    }
    // What a broken line left out would only be reported a second time.
    if (!hasErrors(diagnostics_)) checkWhole();
    return experiment_;
  }

 private:
  struct Directive {
    std::string_view word;
    const char* form;
    Parsed (ExperimentParser::*parse)(Tokens);
  };

  static std::span<const Directive> directives() {
    using P = ExperimentParser;
    static constexpr Directive kAll[] = {
        {"let", "let NAME = EXPR", &P::parseLet},
        {"tune", "tune NAME = V, V, ...", &P::parseTune},
        {"buffer", "buffer TYPE NAME[SIZE] = EXPR", &P::parseBuffer},
        {"fill", "fill NAME = EXPR", &P::parseFill},
        {"launch", "launch KERNEL<<<GRID, BLOCK>>>(ARGS)", &P::parseLaunch},
        {"variant", "variant NAME", &P::parseVariant},
        {"expect", "expect NAME = EXPR, and then perhaps rtol R atol A, ulps N or within TOL",
         &P::parseExpect},
        {"scratch", "scratch NAME, ...", &P::parseScratch},
        {"work", "work bytes = EXPR, flops = EXPR", &P::parseWork},
        {"options", "options FLAGS", &P::parseOptions},
        {"where", "where EXPR", &P::parseWhere},
        {"require", "require COUNT <=|>=|== EXPR", &P::parseRequire},
        {"allow", "allow race in NAME, ...", &P::parseAllow},
        {"stack", "stack BYTES", &P::parseStack},
        {"show", "show NAME as table|plot|histogram|heatmap|image", &P::parseShow},
    };
    return kAll;
  }

  void report(const Mistake& mistake) {
    diagnostics_.append(file_.diagnostic(mistake.span, mistake.message));
    diagnostics_.last().hint = mistake.hint;
  }

  Parsed parseLine(const DirectiveLine& line) {
    std::vector<Token> tokens = tokenize(line.text, line.offset);
    if (tokens.size() > 1 && tokens.back().text == ";") tokens.pop_back();  // a habit from C++
    if (tokens.empty()) return {};
    line_ = &line;
    word_ = tokens.front();
    const QByteArray lowered = word_.bytes().toLower();
    directive_ = &*std::ranges::min_element(directives(), {}, [&](const Directive& known) {
      return editDistance(known.word, lowered.constData());
    });
    if (directive_->word != word_.text) {
      return wrong({}, QString(R"(unknown word "%1"; did you mean "%2"?)")
                           .arg(QString(word_.bytes()), directive_->word.data()));
    }
    const Tokens rest = Tokens(tokens).subspan(1);
    if (rest.empty()) return wrong({}, "this line is not finished");
    if (directive_->word != "options" && directive_->word != "variant") {
      if (const auto mistake = findUnbalanced(rest)) return tl::unexpected(*mistake);
    }
    return (this->*directive_->parse)(rest);
  }

  /// With no tokens, it points at the line's first word.
  tl::unexpected<Mistake> wrong(Tokens tokens, const QString& message) const {
    return tl::unexpected(Mistake{spanOf(tokens.empty() ? Tokens(&word_, 1) : tokens), message,
                                  QString("The form is: //> ") + directive_->form});
  }

  Fragment fragment(Tokens tokens) const {
    const SourceSpan span = spanOf(tokens);
    return {line_->text.mid(span.offset - line_->offset, span.length), span};
  }

  /// Checks that the tokens start with "= EXPR". `before` is what the = should follow.
  Parsed checkValue(Tokens tokens, Tokens before) const {
    if (tokens.empty() || tokens[0].text != "=") {
      return wrong(tokens.empty() ? before.last(1) : tokens.first(1), "expected \"=\" and a value");
    }
    if (tokens.size() == 1) return wrong(tokens, "expected a value after \"=\"");
    return {};
  }

  Parsed checkAssignment(Tokens tokens) const {
    if (tokens.empty() || !tokens[0].isIdentifier()) return wrong(tokens, "expected a name");
    return checkValue(tokens.subspan(1), tokens.first(1));
  }

  Parsed checkElementValue(Tokens value) const {
    for (size_t at = 0; at + 2 < value.size(); ++at) {
      if (value[at].text == "load" && value[at + 2].text.starts_with('"') &&
          !loadedPath(fragment(value)))
        return wrong(value.subspan(at, 1), R"(load("FILE") must be the whole expression)");
    }
    // A call before a comma, such as of printf, is there for what it does.
    const size_t comma = findOutsideBrackets(value, ",");
    return comma > 0 && value[comma - 1].text == ")" ? Parsed() : checkOneValue(value);
  }

  Parsed declare(Tokens name) {
    const QByteArray text = spell(name);
    if (text == "i" || text == "simulated") {
      return wrong(name,
                   QString("\"%1\" has a meaning of its own in //> lines").arg(QString(text)));
    }
    if (const auto earlier = declared_.constFind(text); earlier != declared_.constEnd()) {
      return wrong(name, QString("\"%1\" is already declared on line %2")
                             .arg(QString(text), QString::number(*earlier)));
    }
    declared_.insert(text, file_.lineAt(name[0].offset));
    return {};
  }

  Parsed parseLet(Tokens tokens) {
    KERNELPAD_TRY(checkAssignment(tokens));
    KERNELPAD_TRY(checkOneValue(tokens.subspan(2)));
    KERNELPAD_TRY(declare(tokens.first(1)));
    experiment_.lets.append({fragment(tokens.first(1)), fragment(tokens.subspan(2))});
    return {};
  }

  Parsed parseTune(Tokens tokens) {
    KERNELPAD_TRY(checkAssignment(tokens));
    Tune tune{fragment(tokens.first(1))};
    for (const Tokens value : splitAtCommas(tokens.subspan(2))) {
      if (value.empty()) return wrong(tokens.subspan(2), "one of these values is empty");
      tune.values.append(fragment(value));
    }
    KERNELPAD_TRY(declare(tokens.first(1)));
    experiment_.tunes.append(tune);
    return {};
  }

  Parsed parseBuffer(Tokens tokens) {
    size_t at = findOutsideBrackets(tokens, "[");
    if (at >= findOutsideBrackets(tokens, "=") || at < 2 || !tokens[at - 1].isIdentifier()) {
      return wrong(tokens, "expected a type, a name and a size in [ ]");
    }
    const Tokens name = tokens.subspan(at - 1, 1);
    Storage buffer{fragment(name), fragment(tokens.first(at - 1))};
    while (at < tokens.size() && tokens[at].text == "[") {
      const size_t close = closingBracket(tokens, at);
      const Tokens brackets = tokens.subspan(at, close + 1 - at);
      if (brackets.size() == 2) return wrong(brackets, "expected a size");
      if (buffer.dimensions.size() == 3)
        return wrong(brackets, "a buffer has 3 dimensions at most");
      KERNELPAD_TRY(checkOneValue(brackets.subspan(1, brackets.size() - 2)));
      buffer.dimensions.append(fragment(brackets.subspan(1, brackets.size() - 2)));
      at = close + 1;
    }
    if (at < tokens.size()) {
      KERNELPAD_TRY(checkValue(tokens.subspan(at), name));
      KERNELPAD_TRY(checkElementValue(tokens.subspan(at + 1)));
      buffer.initial = fragment(tokens.subspan(at + 1));
    }
    KERNELPAD_TRY(declare(name));
    experiment_.storage.append(buffer);
    return {};
  }

  Parsed parseFill(Tokens tokens) {
    const Tokens name = tokens.first(findOutsideBrackets(tokens, "="));
    if (!isQualifiedName(name)) {
      return wrong(name, "expected the name of a __constant__ or __device__ variable");
    }
    KERNELPAD_TRY(checkValue(tokens.subspan(name.size()), name));
    const Tokens value = tokens.subspan(name.size() + 1);
    KERNELPAD_TRY(checkElementValue(value));
    KERNELPAD_TRY(declare(name));
    experiment_.storage.append({fragment(name), std::nullopt, {}, fragment(value)});
    return {};
  }

  Parsed parseLaunch(Tokens tokens) {
    const size_t open = findTriple(tokens, "<", 0);
    if (open == 0) return wrong(tokens.first(3), "expected a kernel's name before <<<");
    const size_t close = findTriple(tokens, ">", open);
    if (close == tokens.size()) return wrong(tokens, "expected <<<GRID, BLOCK>>> after the kernel");
    const Tokens configuration = tokens.subspan(open + 3, close - open - 3);
    if (splitAtCommas(configuration).size() < 2) {
      return wrong(tokens.subspan(open, close + 3 - open), "expected a grid and a block");
    }
    const Tokens call = tokens.subspan(close + 3);
    if (call.empty() || call[0].text != "(") {
      return wrong(tokens.subspan(close), "expected the arguments in ( ) after >>>");
    }
    if (const size_t end = closingBracket(call, 0) + 1; end < call.size()) {
      return wrong(call.subspan(end), "expected the end of the line");
    }
    if (experiment_.variants.isEmpty()) {
      experiment_.variants.append(Variant{{"default", spanOf({&word_, 1}), false}});
    }
    experiment_.variants.last().launches.append(
        {fragment(tokens.first(open)), fragment(configuration), fragment(call)});
    return {};
  }

  Parsed parseVariant(Tokens tokens) {
    const Fragment name{spell(tokens), spanOf(tokens)};
    for (const Variant& earlier : std::as_const(experiment_.variants)) {
      if (earlier.name.text == name.text) return wrong(tokens, "another variant has this name");
    }
    experiment_.variants.append(Variant{name});
    return {};
  }

  /// The tokens start with one of kToleranceWords.
  Parsed parseTolerances(Tokens tokens, Expectation& expectation) const {
    const Tokens word = tokens.first(1);
    // An "=" after the word and a "," after the number are habits from Python.
    const size_t start = tokens.size() > 1 && tokens[1].text == "=" ? 2 : 1;
    const size_t end = findToleranceWord(tokens, start);
    const Tokens amount = withoutLastComma(tokens.subspan(start, end - start));
    if (amount.empty()) return wrong(word, "expected a tolerance after this");
    KERNELPAD_TRY(checkOneValue(amount));
    const bool first = expectation.toleranceForm() == kernelpad_layout::ToleranceForm::Usual;
    const bool joins =
        word[0].isAnyOf({"rtol", "atol"}) && (expectation.relative || expectation.absolute);
    for (const auto& [name, part] : kToleranceWords) {
      if (word[0].text != name) continue;
      if (expectation.*part) return wrong(word, "this is already given");
      expectation.*part = fragment(amount);
    }
    if (!first && !joins) return wrong(word, "choose one of within, ulps, and rtol with atol");
    return end < tokens.size() ? parseTolerances(tokens.subspan(end), expectation) : Parsed();
  }

  Parsed parseExpect(Tokens tokens) {
    const size_t tolerances = findToleranceWord(tokens, 2);
    const Tokens assignment = withoutLastComma(tokens.first(tolerances));
    KERNELPAD_TRY(checkAssignment(assignment));
    KERNELPAD_TRY(checkElementValue(assignment.subspan(2)));
    Expectation expectation{fragment(tokens.first(1)), fragment(assignment.subspan(2))};
    for (const Expectation& earlier : std::as_const(experiment_.expectations)) {
      if (earlier.name.text == expectation.name.text) {
        return wrong(tokens.first(1), "this buffer already has an expect line, for every variant");
      }
    }
    if (tolerances < tokens.size())
      KERNELPAD_TRY(parseTolerances(tokens.subspan(tolerances), expectation));
    experiment_.expectations.append(expectation);
    return {};
  }

  Parsed parseWork(Tokens tokens) {
    if (tokens[0].text != "bytes" && tokens[0].text != "flops") {
      return wrong(tokens.first(1), R"(expected "bytes" or "flops")");
    }
    // A comma that no "NAME =" follows belongs to template arguments.
    size_t end = findOutsideBrackets(tokens, ",");
    while (end + 2 < tokens.size() && tokens[end + 2].text != "=") {
      end = findOutsideBrackets(tokens, ",", end + 1);
    }
    if (end + 2 >= tokens.size()) end = tokens.size();
    KERNELPAD_TRY(checkAssignment(tokens.first(end)));
    auto& amount = tokens[0].text == "bytes" ? experiment_.workBytes : experiment_.workFlops;
    if (amount) return wrong(tokens.first(1), "this is already given, for every variant");
    KERNELPAD_TRY(checkOneValue(tokens.subspan(2, end - 2)));
    amount = fragment(tokens.subspan(2, end - 2));
    return end < tokens.size() ? parseWork(tokens.subspan(end + 1)) : Parsed();
  }

  Parsed parseOptions(Tokens tokens) {
    const Fragment flags = fragment(tokens);
    const auto added = addOptions(experiment_.options, flags.text, flags.span.offset);
    if (!added) return tl::unexpected(Mistake{added.error().span, added.error().message});
    return {};
  }

  Parsed parseWhere(Tokens tokens) {
    experiment_.conditions.append(fragment(tokens));
    return {};
  }

  Parsed parseRequire(Tokens tokens) {
    if (!counterWithKey(tokens[0].bytes()))
      return wrong(tokens.first(1), "expected one of " + counterKeys().join(", "));
    const QByteArray relation = tokens.size() < 4 ? QByteArray() : spell(tokens.subspan(1, 2));
    if (relation != "<=" && relation != ">=" && relation != "==")
      return wrong(tokens, R"(expected "<=", ">=" or "==", and then a number)");
    KERNELPAD_TRY(checkOneValue(tokens.subspan(3)));
    experiment_.requirements.append(
        {fragment(tokens.first(1)), relation, fragment(tokens.subspan(3))});
    return {};
  }

  Parsed parseNames(Tokens tokens, QList<Fragment>& names) const {
    QList<Fragment> found;
    for (const Tokens name : splitAtCommas(tokens)) {
      if (!isQualifiedName(name))
        return wrong(name.empty() ? tokens : name, "expected names, with commas between them");
      found.append(fragment(name));
    }
    names += found;
    return {};
  }

  Parsed parseScratch(Tokens tokens) { return parseNames(tokens, experiment_.scratch); }

  Parsed parseAllow(Tokens tokens) {
    if (tokens.size() < 3 || tokens[0].text != "race" || tokens[1].text != "in")
      return wrong(tokens, R"(expected "race in" and a name)");
    return parseNames(tokens.subspan(2), experiment_.allowedRaces);
  }

  Parsed parseStack(Tokens tokens) {
    if (experiment_.stackBytes) return wrong({}, "this is already given, for every variant");
    KERNELPAD_TRY(checkOneValue(tokens));
    experiment_.stackBytes = fragment(tokens);
    return {};
  }

  Parsed parseShow(Tokens tokens) {
    if (!tokens[0].isIdentifier()) return wrong(tokens.first(1), "expected a buffer's name");
    Show show{fragment(tokens.first(1))};
    if (tokens.size() > 1) {
      show.view = spell(tokens.subspan(2)).replace(' ', "");
      if (tokens[1].text != "as" || std::ranges::find(kViews, show.view) == kViews.end())
        return wrong(tokens.subspan(1), R"(expected "as" and the name of a view)");
    }
    experiment_.shows.append(show);
    return {};
  }

  bool isBuffer(const Fragment& name) const {
    return std::ranges::any_of(experiment_.storage, [&](const Storage& storage) {
      return storage.isBuffer() && storage.name.text == name.text;
    });
  }

  void requireBuffer(const Fragment& name) {
    if (!isBuffer(name))
      report({name.span, QString("no buffer is named \"%1\"").arg(QString(name.text))});
  }

  /// A header of the user's may declare it, and is not read here.
  void requireMemory(const Fragment& name) {
    const QByteArray bare = name.text.mid(name.text.lastIndexOf(':') + 1).trimmed();
    const auto mayDeclare = [&](const Token& token) {
      return token.text == viewOf(bare) || (token.preprocessor && token.text.starts_with('"'));
    };
    if (isBuffer(name) || std::ranges::any_of(file_.tokens(), mayDeclare) ||
        !experiment_.options.includeFolders.isEmpty())
      return;
    report({name.span,
            QString("no buffer, variable or shared array is named \"%1\"").arg(QString(bare))});
  }

  void checkWhole() {
    for (const Variant& variant : std::as_const(experiment_.variants)) {
      if (variant.launches.isEmpty()) report({variant.name.span, "no launch follows this variant"});
    }
    for (const Expectation& expectation : std::as_const(experiment_.expectations)) {
      requireBuffer(expectation.name);
      if (experiment_.isScratch(expectation.name))
        report({expectation.name.span, "a scratch line says that this buffer is never compared",
                "Remove one of the two lines."});
    }
    for (const Fragment& name : std::as_const(experiment_.scratch)) requireBuffer(name);
    for (const Show& show : std::as_const(experiment_.shows)) requireBuffer(show.name);
    for (const Fragment& name : std::as_const(experiment_.allowedRaces)) requireMemory(name);
  }

  const SourceFile& file_;
  QList<Diagnostic>& diagnostics_;
  Experiment experiment_;
  /// The line on which each name was declared.
  QHash<QByteArray, int> declared_;
  // Of the line being parsed:
  const DirectiveLine* line_ = nullptr;
  const Directive* directive_ = nullptr;
  Token word_;
};

}  // namespace

Experiment parseExperiment(const SourceFile& file, QList<Diagnostic>& diagnostics) {
  return ExperimentParser(file, diagnostics).parse();
}

}  // namespace kernelpad
