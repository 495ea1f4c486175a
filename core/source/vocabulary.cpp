#include "core/source/vocabulary.h"

#include <QRegularExpression>

#include "core/base/csv.h"
#include "core/source/directives.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostTerms = 3000;
constexpr qsizetype kLongestText = 200;

/// A row's form has "#" where each of its names goes.
QList<Term> termsFor(const char* place) {
  QList<Term> terms;
  for (const auto& row : csv::resourceTable("source/vocabulary.csv")) {
    if (row["place"] != place) continue;
    for (const QString& name : row["names"].split(' '))
      terms.append({name, QString(row["form"]).replace('#', name), row["help"]});
  }
  return terms;
}

QList<Term> directiveTerms() {
  QList<Term> terms;
  for (const Directive& each : directives()) terms.append({each.word, each.form, each.meaning});
  return terms;
}

QString commentAbove(const SourceFile& file, qsizetype offset) {
  static const QRegularExpression marks(R"(^\s*(?://[/!]*|/?\*+/?)|\*+/\s*$)");
  const Tokens tokens = file.tokens();
  QString text;
  for (auto token = std::ranges::lower_bound(tokens, offset, {}, &Token::offset);
       token != tokens.begin() && text.size() < 4 * kLongestText; offset = token->offset) {
    --token;
    if (token->kind != Token::Kind::Comment || !token->firstOnLine ||
        token->text.starts_with("//>") || file.lineAt(token->end()) + 1 < file.lineAt(offset))
      break;
    text.prepend(
        QString::fromUtf8(token->bytes()).split('\n').replaceInStrings(marks, {}).join(' ') + ' ');
  }
  return text.simplified().left(kLongestText);
}

void addTermsOf(const Source& source, QList<Term>& terms) {
  const auto add = [&](std::string_view name, Tokens form) {
    if (terms.size() < kMostTerms && !form.empty())
      terms.append({QString(bytesOf(name)),
                    QString(spell(form.first(std::min<size_t>(form.size(), kLongestText))))
                        .left(kLongestText),
                    commentAbove(source.file, form[0].offset)});
  };
  for (const Declaration& declaration : source.outline.declarations) {
    const Tokens tokens = declaration.tokens;
    const Tokens form =
        tokens.first(std::min(findOutsideBrackets(tokens, "{"), findOutsideBrackets(tokens, ";")));
    for (const std::string_view name : declaration.names) {
      if (!declaration.parameters || name == declaration.names.back()) add(name, form);
    }
  }
  for (const std::vector<Token>& line : source.hashLines) {
    if (line.size() > 2 && line[1].text == "define") add(line[2].text, line);
  }
}

}  // namespace

const QList<Term>& builtInTerms(TermPlace place) {
  static const QList<Term> code = termsFor("code");
  static const QList<Term> words = directiveTerms();
  static const QList<Term> expression = termsFor("expression");
  if (place == TermPlace::Code) return code;
  return place == TermPlace::DirectiveWord ? words : expression;
}

QList<Term> termsOf(const SourceSet& sources, const Experiment& experiment) {
  QList<Term> terms;
  const SourceFile& file = sources.sources()[0].file;
  const auto addLine = [&](const Fragment& name) {
    const SourceSpan line = file.lineSpan(file.lineAt(name.span.offset));
    terms.append({name.text, QString(file.textOf(line)).simplified().left(kLongestText)});
  };
  for (const Tune& tune : experiment.tunes) addLine(tune.name);
  for (const Let& let : experiment.lets) addLine(let.name);
  for (const Storage& storage : experiment.storage) {
    if (storage.isBuffer()) addLine(storage.name);
  }
  for (const ViewLine& view : experiment.views) addLine(view.name);
  for (const Source& source : sources.sources()) addTermsOf(source, terms);
  return terms;
}

std::optional<OpenCall> openCallAtEndOf(const QByteArray& text) {
  const std::vector<Token> tokens = tokenize(text);
  const auto endsTriple = [&](size_t at, std::string_view character) {
    return at >= 2 && tokens[at].text == character && tokens[at - 1].text == character &&
           tokens[at - 2].text == character;
  };
  int depth = 0;
  int commas = 0;
  bool launched = false;
  for (size_t at = tokens.size(); at-- > 1;) {
    const Token& token = tokens[at];
    if (token.isAnyOf({";", "{", "}"})) break;
    depth += static_cast<int>(token.closes()) - static_cast<int>(token.opens());
    if (depth == 0 && token.text == ",") ++commas;
    launched = launched || (depth == 0 && endsTriple(at, ">"));
    if (depth == 0 && !launched && endsTriple(at, "<"))
      return OpenCall{"<<<", commas, tokens[at - 2].offset};
    if (depth >= 0) continue;
    // A launch's configuration and template arguments stand between a name and its bracket.
    size_t name = at - 1;
    while (name > 0 && name < at && tokens[name].text == ">")
      name = matchingAngle(tokens, name, -1) - 1;
    if (token.text == "(" && name < at && tokens[name].isIdentifier())
      return OpenCall{tokens[name].bytes(), commas, tokens[name].offset};
    depth = commas = 0;
  }
  return std::nullopt;
}

SourceSpan argumentIn(const QByteArray& form, int argument) {
  const std::vector<Token> all = tokenize(form);
  const Tokens tokens(all);
  Tokens list;
  if (form.startsWith("<<<") && tokens.size() > 6) list = tokens.subspan(3, tokens.size() - 6);
  // A macro's parameters are its first brackets, and a function's its last.
  for (size_t open = findOutsideBrackets(tokens, "("); open < tokens.size();
       open = findOutsideBrackets(tokens, "(", closingBracket(tokens, open))) {
    list = tokens.subspan(open + 1, closingBracket(tokens, open) - open - 1);
    if (form.startsWith('#')) break;
  }
  const std::vector<Tokens> arguments = splitAtCommas(list, true);
  const auto index = static_cast<size_t>(argument);
  return index < arguments.size() && !arguments[index].empty() ? spanOf(arguments[index])
                                                               : SourceSpan();
}

}  // namespace kernelpad
