#include "core/source/lesson_text.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include "core/source/directive_lines.h"

namespace kernelpad {

LessonText splitLesson(const QString& text) {
  static const QRegularExpression opening(
      R"(\A\s*+(?:/(?|\*{2,}+/()|\*++((?s:.*?))(?<!\*)\*++/)|((?:[ \t]*//(?!>).*\n)++)))");
  static const QRegularExpression slashes(R"((?m)^[ \t]*//+ ?)");
  static const QRegularExpression stars(R"((?m)^[ \t]*\* ?)");
  static const QRegularExpression unstarred(R"(\n[ \t]*[^*\s])");
  static const QRegularExpression hint(
      R"((?i)(?<=\n)[ \t/*]*#+ *hints?:? *\n(?:(?![ \t/*]*#+ ).*(?:\n|\z))*)");
  static const QRegularExpression heading(R"((?m)^ *# ++(.*\S))");
  const QRegularExpressionMatch comment = opening.match(text);
  const int group = comment.hasCaptured(1) ? 1 : 2;
  const QString written = comment.captured(group);
  const auto plain = [&](QString part) {
    if (group == 2) return part.remove(slashes).trimmed();
    return (written.contains(unstarred) ? part : part.remove(stars)).trimmed();
  };
  const QRegularExpressionMatch section = hint.match(written);
  LessonText lesson{
      .explanation = plain(QString(written).remove(hint)),
      .hint = plain(section.captured()),
      .code = text.mid(std::max<qsizetype>(0, comment.capturedEnd())).trimmed() + '\n',
      .copy = text};
  lesson.title = heading.match(lesson.explanation).captured(1);
  if (section.hasMatch()) {
    // Markdown breaks a line with a backslash, which must not make a comment of the code after it.
    const QString ending = section.captured().endsWith("\\\n") ? "\\\n" : "\n";
    const bool spliced = written.left(section.capturedStart()).endsWith("\\\n");
    lesson.copy.replace(comment.capturedStart(group) + section.capturedStart(),
                        section.capturedLength(),
                        group == 2 && spliced != (ending != "\n") ? "//" + ending : QString());
  }
  return lesson;
}

QByteArray codeDigestOf(const QString& text) {
  const SourceFile file({}, text.toUtf8());
  QCryptographicHash hash(QCryptographicHash::Sha256);
  const auto add = [&](Tokens tokens) {
    for (const Token& token : tokens) {
      if (token.kind != Token::Kind::Comment)
        hash.addData(token.bytes() + (token.preprocessor ? '#' : ' '));
    }
  };
  add(file.tokens());
  QList<Diagnostic> ignored;
  for (const DirectiveLine& line : findDirectiveLines(file, ignored)) {
    const std::vector<Token> tokens = tokenize(line.text);
    // It has no bearing on what runs, so recorded times still hold.
    if (tokens.empty() || tokens[0].text != "scratch") add(tokens);
  }
  return hash.result().toHex();
}

}  // namespace kernelpad
