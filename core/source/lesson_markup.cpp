#include "core/source/lesson_markup.h"

namespace kernelpad {

const QRegularExpression& insetPattern() {
  // Code comes first, so that nothing in it is taken. Two prices are no formula.
  static const QRegularExpression pattern(
      R"((?m)^\s{0,8}(```|~~~)[^`\n]*\n(?s:.*?)(?:^\s{0,8}\1|\z)|(`{1,3})[^`]{1,500}\2|\\[$`!])"
      R"(|\$\$(?<line>[^$]{1,1000})\$\$|\$(?<tex>[^\s$][^$`]{0,1000}(?<=\S))\$(?!\d))"
      R"re(|!\[(?<caption>(?:[^\[\]]|\[[^\[\]]{0,99}\]){0,500}+)\]\(<?(?<file>[^()"<>\n]{1,500}?)>?(?: "[^"]*")?\))re");
  return pattern;
}

QStringList figuresIn(const QString& markdown) {
  QStringList files;
  for (const QRegularExpressionMatch& match : insetPattern().globalMatch(markdown)) {
    if (const QString file = match.captured("file"); !file.isNull()) files << file;
  }
  return files;
}

}  // namespace kernelpad
