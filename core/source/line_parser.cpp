#include "core/source/line_parser.h"

#include <algorithm>
#include <numeric>

#include "core/source/python_line.h"

namespace kernelpad {
namespace {

// Each let is compiled again for every later line, so the work grows with the square.
constexpr qsizetype kMaxDirectives = 500;
// Each is compiled and run apart.
constexpr qsizetype kMostCases = 32;
constexpr qsizetype kDeepestLoops = 8;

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

}  // namespace

LineParser::LineParser(const SourceFile& file, QList<Diagnostic>& diagnostics)
    : file_(file), diagnostics_(diagnostics) {
  const QList<DirectiveLine> lines = findDirectiveLines(file_, diagnostics_);
  if (lines.size() > kMaxDirectives) {
    report({{lines[kMaxDirectives].offset, 3},
            QString("a file may have %1 //> lines at most").arg(kMaxDirectives)});
    return;
  }
  for (const DirectiveLine& line : lines) {
    if (const Parsed parsed = parseLine(line); !parsed) report(parsed.error());
  }
  if (!loops_.isEmpty() && !hasErrors(diagnostics_))
    report({loops_.last().span, "this loop is never closed", "Close it with: //> end"});
  // What a broken line left out would only be reported a second time.
  if (!hasErrors(diagnostics_)) checkWhole();
}

void LineParser::addRow(const QString& name, const QList<DirectiveField>& fields) {
  rows_.append({directive_->word, name, file_.lineAt(fields.first().span.offset), fields});
}

void LineParser::report(const Mistake& mistake) {
  diagnostics_.append(file_.diagnostic(mistake.span, mistake.message));
  diagnostics_.last().hint = mistake.hint;
}

Parsed LineParser::parseLine(const DirectiveLine& line) {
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
    if (const QByteArray text = line.text;
        text.contains("<<<") && editDistance("launch", lowered.constData()) > 2)
      return tl::unexpected(Mistake{spanOf({&word_, 1}), "a launch starts with the word \"launch\"",
                                    "The form is: //> launch KERNEL<<<GRID, BLOCK>>>(ARGS)"});
    if (word_.isAnyOf({"int", "float", "double", "unsigned", "long", "size_t", "const", "constexpr",
                       "auto", "dim3"}))
      return tl::unexpected(
          Mistake{spanOf({&word_, 1}), "a //> line does not start with a type",
                  "A constant is //> let n = 1024, and an array is //> buffer float x[n]"});
    return wrong({}, QString(R"(unknown word "%1"; did you mean "%2"?)")
                         .arg(QString(word_.bytes()), directive_->word));
  }
  const Tokens rest = Tokens(tokens).subspan(1);
  if (rest.empty() != directive_->standsAlone())
    return wrong(rest, rest.empty() ? "this line is not finished" : "expected the end of the line");
  if (!loops_.isEmpty() && !word_.isAnyOf({"launch", "call", "swap", "let", "repeat", "end"})) {
    return tl::unexpected(Mistake{
        spanOf({&word_, 1}),
        QString("this line is inside the loop of line %1")
            .arg(file_.lineAt(loops_.last().span.offset)),
        "A loop holds only launch, call, swap, let and repeat lines. Close it with: //> end"});
  }
  if (directive_->isCode) {
    if (const auto mistake = findUnbalanced(rest)) return tl::unexpected(*mistake);
  }
  return directive_->parse(*this, rest);
}

tl::unexpected<Mistake> LineParser::wrong(Tokens tokens, const QString& message) const {
  return tl::unexpected(Mistake{spanOf(tokens.empty() ? Tokens(&word_, 1) : tokens), message,
                                QString("The form is: //> ") + directive_->form});
}

Fragment LineParser::fragment(Tokens tokens) const {
  const SourceSpan span = spanOf(tokens);
  return {line_->text.mid(span.offset - line_->offset, span.length), span};
}

Parsed LineParser::checkValue(Tokens tokens, Tokens before) const {
  if (tokens.empty() || tokens[0].text != "=") {
    return wrong(tokens.empty() ? before.last(1) : tokens.first(1), "expected \"=\" and a value");
  }
  if (tokens.size() == 1) return wrong(tokens, "expected a value after \"=\"");
  if (tokens[1].text == "=") return wrong(tokens.first(2), R"(write one "=" here, and not "==")");
  return {};
}

Parsed LineParser::checkAssignment(Tokens tokens) const {
  if (tokens.empty() || !tokens[0].isIdentifier()) return wrong(tokens, "expected a name");
  KERNELPAD_TRY(checkBareName(tokens));
  return checkValue(tokens.subspan(1), tokens.first(1));
}

Parsed LineParser::checkBareName(Tokens tokens) const {
  const Tokens target = tokens.first(findOutsideBrackets(tokens, "="));
  if (target.size() < 2 || target.size() == tokens.size() || !target[0].isIdentifier()) return {};
  const QString word(directive_->word);
  if (target[1].isAnyOf({"[", "("}) && word_.isAnyOf({"expect", "fill"})) {
    const QString name(target[0].bytes());
    return tl::unexpected(Mistake{
        spanOf(target.subspan(1)),
        QString("write %1 without an index: the line is for all of its elements").arg(name),
        QString("On the right, i is the element's index, or use row and col: //> %1 %2 = ...")
            .arg(word, name)});
  }
  if (!target[1].isAnyOf({"*"}) && !target[1].isIdentifier()) return {};
  if (!target.back().isIdentifier()) return {};
  return wrong(target.first(target.size() - 1), "write the name alone, with no type before it");
}

Parsed LineParser::declare(Tokens name) {
  const QByteArray text = spell(name);
  if (text == "i" || text == "simulated") {
    return wrong(name, QString("\"%1\" has a meaning of its own in //> lines").arg(QString(text)));
  }
  if (const auto earlier = declared_.constFind(text); earlier != declared_.constEnd()) {
    return wrong(name, QString("\"%1\" is already declared on line %2")
                           .arg(QString(text), QString::number(*earlier)));
  }
  declared_.insert(text, file_.lineAt(name[0].offset));
  if (!loops_.isEmpty()) loops_.last().names.append(text);
  return {};
}

Parsed LineParser::checkOneValue(Tokens value) const {
  const std::optional<Mistake> mistake = findStrayComma(value);
  return mistake ? tl::unexpected(*mistake) : Parsed();
}

Parsed LineParser::openLoop() {
  loops_.append({spanOf({&word_, 1}), {}});
  if (loops_.size() <= kDeepestLoops) return {};
  return wrong({}, QString("loops may nest %1 deep at most").arg(kDeepestLoops));
}

Parsed LineParser::closeLoop() {
  if (loops_.isEmpty()) return wrong({}, "no repeat line comes before this");
  const OpenLoop loop = loops_.takeLast();
  for (const QByteArray& name : loop.names) declared_.remove(name);
  for (Let& let : experiment_.lets) {
    if (let.name.span.offset > loop.span.offset)
      let.scopeEnd = std::min(let.scopeEnd, word_.offset);
  }
  return {};
}

void LineParser::checkBuffer(const Fragment& name) {
  if (!experiment_.placeOfBuffer(name.text))
    report({name.span, QString("no buffer is named \"%1\"").arg(QString(name.text))});
}

/// A header of the user's may declare it, and is not read here.
void LineParser::checkMemory(const Fragment& name) {
  const QByteArray bare = name.text.mid(name.text.lastIndexOf(':') + 1).trimmed();
  const auto mayDeclare = [&](const Token& token) {
    return token.text == viewOf(bare) || (token.preprocessor && token.text.starts_with('"'));
  };
  if (experiment_.placeOfBuffer(name.text) || std::ranges::any_of(file_.tokens(), mayDeclare) ||
      !experiment_.options.includeFolders.isEmpty())
    return;
  report({name.span,
          QString("no buffer, variable or shared array is named \"%1\"").arg(QString(bare))});
}

void LineParser::checkSwap(const Fragment& one, const Fragment& other) {
  QList<std::optional<ViewKind>> kinds;
  for (const Fragment& name : {one, other}) {
    const std::optional<qsizetype> slot = experiment_.slotOf(name.text);
    if (!slot) {
      checkBuffer(name);
      return;
    }
    const qsizetype view = *slot - experiment_.storage.size();
    kinds.append(view < 0 ? std::nullopt : std::optional(experiment_.views[view].kind));
  }
  if (kinds[0] != kinds[1])
    report({other.span, "these two are not of one kind",
            "Swap the buffers, and their textures follow."});
}

void LineParser::checkCases() {
  qsizetype count = 0;
  for (const Tune& each : std::as_const(experiment_.cases)) {
    if (std::ranges::none_of(experiment_.lets,
                             [&](const Let& let) { return let.name.text == each.name.text; })) {
      report({each.name.span, QString("no let is named \"%1\"").arg(QString(each.name.text)),
              experiment_.hasTune(each.name.text) ? "A sweep checks every value of a tune." : ""});
    }
    count += each.values.size();
    if (count <= kMostCases) continue;
    report({each.name.span, QString("a file may have %1 cases at most").arg(kMostCases)});
    return;
  }
}

void LineParser::checkWhole() {
  for (const Variant& variant : std::as_const(experiment_.variants)) {
    if (variant.launches.isEmpty()) {
      report({variant.name.span, variant.name.verbatim
                                     ? "no launch follows this variant"
                                     : "this line is for a variant, and no launch goes with it"});
    }
    for (const LaunchLine& each : variant.launches) {
      if (each.call && variant.graph)
        report({each.kernel.span, "a call cannot be part of a graph variant",
                "Take the graph line out. The function may launch a graph of its own."});
    }
    for (const Step& step : variant.steps) {
      if (step.kind == Step::Kind::Swap && step.second) checkSwap(step.first, *step.second);
    }
  }
  checkCases();
  for (const Expectation& expectation : std::as_const(experiment_.expectations)) {
    checkBuffer(expectation.name);
    if (const std::optional<PythonLine> python = pythonLineOf(expectation.value)) {
      for (const Mistake& mistake : findUnfitArguments(*python, experiment_)) report(mistake);
    }
    if (experiment_.isScratch(expectation.name))
      report({expectation.name.span, "a scratch line says that this buffer is never compared",
              "Remove one of the two lines."});
  }
  for (const Fragment& name : std::as_const(bufferNames_)) checkBuffer(name);
  for (const Fragment& name : std::as_const(memoryNames_)) checkMemory(name);
}

Experiment parseExperiment(const SourceFile& file, QList<Diagnostic>& diagnostics) {
  return LineParser(file, diagnostics).experiment();
}

QList<DirectiveRow> directiveRowsOf(const SourceFile& file) {
  QList<Diagnostic> ignored;
  return LineParser(file, ignored).rows();
}

}  // namespace kernelpad
