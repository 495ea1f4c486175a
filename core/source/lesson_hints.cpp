#include "core/source/lesson_hints.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

/// GitHub folds a hint away with <details> and a <summary>. Gives the line after the one that
/// closes it, or `at` if none starts there.
qsizetype endOfFoldedHint(const QList<ProseLine>& lines, qsizetype at) {
  static const QRegularExpression summary(
      R"((?i)^\s*+<details\b[^>]*+>\s*+<summary\b.{0,80}?\bhint)");
  if (lines[at].fenced || !(lines[at].text + lines.value(at + 1).text).contains(summary)) return at;
  while (at + 1 < lines.size() && !lines[at].text.contains("</details>", Qt::CaseInsensitive)) ++at;
  return at + 1;
}

QString takeFoldedHint(std::span<const ProseLine> lines) {
  static const QRegularExpression tags(R"((?is)<summary\b.{0,200}?</summary>|</?details\b[^>]*+>)");
  QString text;
  for (const ProseLine& line : lines) text += line.text + '\n';
  return text.remove(tags);
}

/// One that is nothing but a list is a hint for each item.
QStringList itemsOfHint(const QString& hint) {
  static const QRegularExpression item(R"((?m)^(?:\d+[.)]|[-*+]) +)");
  return hint.indexOf(item) == 0 ? hint.split(item, Qt::SkipEmptyParts) : QStringList{hint};
}

QStringList hintsIn(const QStringList& texts, const QList<bool>& plural) {
  QStringList hints;
  for (qsizetype at = 0; at < texts.size(); ++at) {
    if (const QString text = texts[at].trimmed(); !text.isEmpty())
      hints += plural[at] ? itemsOfHint(text) : QStringList{text};
  }
  return hints;
}

/// The column of its bullet or its number, if the line starts an item of a list.
std::optional<qsizetype> itemColumn(const ProseLine& line) {
  static const QRegularExpression item(R"(^(\s*+)(?:[-*+]|\d++[.)])\s)");
  const QRegularExpressionMatch match = item.match(line.text);
  return match.hasMatch() && !line.fenced ? std::optional(match.capturedLength(1)) : std::nullopt;
}

/// The column of the item that the line is a part of, given that of the line before.
std::optional<qsizetype> enclosingItem(const ProseLine& line, std::optional<qsizetype> before) {
  if (const std::optional<qsizetype> own = itemColumn(line)) return own;
  return line.blank() || line.text.front().isSpace() ? before : std::nullopt;
}

/// Whether the line is surely no part of a hint's paragraph, which stands in the list's `item`.
bool leavesHint(const ProseLine& line, std::optional<qsizetype> item) {
  const QRegularExpressionMatch note = line.noteStart();
  const bool startsWithNote =
      note.hasMatch() && line.text.left(note.capturedStart()).trimmed().isEmpty();
  const std::optional<qsizetype> column = itemColumn(line);
  return line.taskBox().hasMatch() || startsWithNote || (column && item && *column <= *item);
}

}  // namespace

std::optional<QString> afterHintLabel(const QString& text) {
  static const QRegularExpression label(
      R"((?i)^[^\p{L}]*+(?:(?:an?|another|first|second|third|fourth|last|final|small|big|more)\s++)?)"
      R"(hints?(?:\s*+#?(?:\d++|one\b|two\b|three\b|[a-e]\b))?[\s*_#]*+)"
      R"((?:$|[:.\-–—][\s*_]*+|(?=\(|for\s)))");
  const QRegularExpressionMatch match = label.match(text);
  return match.hasMatch() ? std::optional(text.mid(match.capturedEnd())) : std::nullopt;
}

QStringList takeHints(const QList<ProseLine>& lines, QList<bool>& removed) {
  // A hint that is a paragraph, and no section, ends at any heading or empty line too.
  constexpr int kParagraph = 7;
  QStringList texts;
  QList<bool> plural;
  int level = 0;
  std::optional<qsizetype> item;
  for (qsizetype at = 0; at < lines.size(); ++at) {
    const ProseLine& line = lines[at];
    if ((line.level > 0 && line.level <= level) ||
        (level == kParagraph && line.blank() && !line.fenced &&
         !texts.last().trimmed().isEmpty()) ||
        (level == kParagraph && leavesHint(line, item)))
      level = 0;
    if (level == 0) item = enclosingItem(line, item);
    // In running text the word may start a line by chance, and then has no capital.
    const bool starts = line.level > 0 || (!line.fenced && line.text.left(12).contains('H'));
    if (const qsizetype end = endOfFoldedHint(lines, at); end > at) {
      texts << takeFoldedHint(std::span(lines).subspan(at, end - at));
      std::fill(removed.begin() + at, removed.begin() + end, true);
      at = end - 1;
      plural << false;
      continue;
    }
    if (const auto rest = starts ? afterHintLabel(line.text) : std::nullopt) {
      if (level == 0) level = line.level > 0 ? line.level : kParagraph;
      texts << (line.level > 0 && !rest->isEmpty() ? "**" + rest->trimmed() + "**\n" : *rest) +
                   '\n';
      plural << line.text.chopped(rest->size()).contains("hints", Qt::CaseInsensitive);
    } else if (level > 0 && !line.underlines) {
      texts.last() += line.text + '\n';
    }
    removed[at] = level > 0;
  }
  return hintsIn(texts, plural);
}

}  // namespace kernelpad
