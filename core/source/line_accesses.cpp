#include "core/source/line_accesses.h"

#include <QRegularExpression>
#include <QSet>

namespace kernelpad {
namespace {

/// The lines keep their numbers.
QString withoutComments(QString text) {
  static const QRegularExpression comment(R"(//[^\n]*|/\*[\s\S]*?(?:\*/|\z))");
  for (const QRegularExpressionMatch& match : comment.globalMatch(QString(text))) {
    for (qsizetype at = match.capturedStart(); at < match.capturedEnd(); ++at) {
      if (text[at] != '\n') text[at] = ' ';
    }
  }
  return text;
}

QSet<QString> namesMatching(const QRegularExpression& pattern, const QString& text) {
  QSet<QString> names;
  for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) names << match.captured(1);
  return names;
}

QSet<QString> sharedArraysIn(const QString& code) {
  static const QRegularExpression declaration(R"(__shared__([^;]{1,400});)");
  static const QRegularExpression array(R"((\w++)\s*\[)");
  QSet<QString> names;
  for (const QString& each : namesMatching(declaration, code)) names += namesMatching(array, each);
  return names;
}

/// Whether the subscript rises by one with threadIdx.x, or with a variable that is plainly that.
bool followsLane(const QString& expression, const QString& code) {
  static const QRegularExpression alias(R"(\b(\w++)\s*=\s*threadIdx\.x\s*[,;%&])");
  static const QRegularExpression word(R"(\b([A-Za-z_]\w*+))");
  static const QRegularExpression scaled(R"([*/]|<<|>>)");
  if (expression.contains(scaled)) return false;
  return expression.contains("threadIdx.x") ||
         namesMatching(word, expression).intersects(namesMatching(alias, code));
}

}  // namespace

LineAccess accessOnLine(const QString& text, int line, bool shared, bool stores) {
  // The name, its first subscript, any further ones, and an assignment to it. The lookahead lets
  // the next match start inside a subscript.
  static const QRegularExpression subscripted(
      R"(\b(\w++)(?=\s*(\[(?:[^\[\]]++|(?2))*+\])((?:\s*(?2))*+)(?:\.\w+)?\s*(?<set>[-+*/|&^]?=(?!=))?))");
  constexpr qsizetype kLongestLine = 2000;
  const QString code = withoutComments(text);
  const QSet<QString> sharedArrays = sharedArraysIn(code);
  static const QRegularExpression throughPointer(R"(->|(?:^|[=(,+\-*])\s*\*)");
  static const QRegularExpression constant(R"(^\[\s*\d+\s*\]$)");
  const QString statement = code.section('\n', line - 1, line - 1).left(kLongestLine);
  if (statement.contains(throughPointer)) return {};
  QSet<QString> arrays;
  QSet<QString> columns;
  for (const QRegularExpressionMatch& match : subscripted.globalMatch(statement)) {
    if (match.captured(3).isEmpty() && match.captured(2).contains(constant)) continue;
    const QString name = match.captured(1);
    const QString set = match.captured("set");
    if (sharedArrays.contains(name) != shared || (stores ? set.isEmpty() : set == "=")) continue;
    arrays << name;
    if (shared && !match.captured(3).isEmpty() && followsLane(match.captured(2), code))
      columns << name;
  }
  if (columns.size() == 1) {
    const QRegularExpression narrow(
        R"((char|short|half|bfloat16|bool|int8_t|int16_t)\b[^;]{0,400}\b)" + *columns.begin() +
        R"(\s*\[[^;]*;)");
    const QStringList declarations = code.split(';').filter("__shared__");
    return {*columns.begin(), true, (declarations.join(';') + ';').contains(narrow)};
  }
  return {arrays.size() == 1 ? *arrays.begin() : QString()};
}

std::optional<int> sharedDeclarationOf(const QString& text, int kernelLine) {
  const QStringList lines = withoutComments(text).split('\n');
  QList<int> found;
  for (int line = std::max(kernelLine, 1); line <= lines.size(); ++line) {
    const QString& code = lines[line - 1];
    if (line > kernelLine && (code.contains("__global__") || code.contains("__device__"))) break;
    if (code.contains("__shared__")) found << line;
  }
  return found.isEmpty() ? std::nullopt : std::optional(found.first());
}

}  // namespace kernelpad
