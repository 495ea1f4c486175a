#include "core/source/submission_changes.h"

#include <QMap>

#include "core/source/directive_lines.h"
#include "core/source/preprocessor.h"

namespace kernelpad {
namespace {

QByteArrayList spellingsOf(Tokens tokens) {
  QByteArrayList words;
  for (const Token& token : tokens) words.append(token.bytes());
  return words;
}

QByteArrayList wordsOfLines(const SourceFile& file) {
  QList<Diagnostic> ignored;
  QByteArrayList words;
  for (const DirectiveLine& line : findDirectiveLines(file, ignored))
    words += spellingsOf(tokenize(line.text));
  return words;
}

/// Of the macros, and of what is given a value outside all brackets.
QMap<QByteArray, QByteArrayList> valuesIn(const SourceFile& file) {
  QMap<QByteArray, QByteArrayList> values;
  for (const std::vector<Token>& line : preprocessorLines(liveTokens(file.tokens()))) {
    if (line.size() > 2 && line[1].text == "define")
      values[line[2].bytes()] = spellingsOf(Tokens(line).subspan(3));
  }
  const std::vector<Token> code = codeTokens(file.tokens());
  for (size_t at = 0; (at = findOutsideBrackets(code, "=", at + 1)) < code.size();) {
    const Tokens statement = Tokens(code).first(findOutsideBrackets(code, ";", at));
    const size_t end = findOutsideBrackets(statement, ",", at);
    values[code[at - 1].bytes()] = spellingsOf(statement.subspan(at + 1, end - at - 1));
    at = end;
  }
  return values;
}

}  // namespace

bool changesLines(const SourceFile& exercise, const SourceFile& submission) {
  const QByteArrayList words = wordsOfLines(submission);
  return !words.isEmpty() && words != wordsOfLines(exercise);
}

QStringList changedConstants(const SourceFile& exercise, const SourceFile& submission) {
  const QByteArrayList named = wordsOfLines(exercise);
  const QMap<QByteArray, QByteArrayList> set = valuesIn(exercise);
  const QMap<QByteArray, QByteArrayList> own = valuesIn(submission);
  QStringList changed;
  for (const auto& [name, value] : set.asKeyValueRange()) {
    if (named.contains(name) && own.value(name, value) != value) changed.append(name);
  }
  return changed;
}

}  // namespace kernelpad
