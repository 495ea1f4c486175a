#include "core/source/prose_lines.h"

namespace kernelpad {

QRegularExpressionMatch ProseLine::taskBox() const {
  static const QRegularExpression box(R"(^\s*+(?:[-*+]|\d++[.)])\s++(\[[ xX]\])\s)");
  return fenced ? QRegularExpressionMatch() : box.match(text);
}

QRegularExpressionMatch ProseLine::noteStart() const {
  static const QRegularExpression start(R"(<!--\s*+(done|open)\s*+:)");
  return fenced ? QRegularExpressionMatch() : start.match(text);
}

QList<ProseLine> proseOf(const CommentText& comment) {
  static const QRegularExpression fence(R"(^\s*+(?:```|~~~)[^`]*+$)");
  // One # with no space after it is C's, as in #include.
  static const QRegularExpression hashes(R"(^ {0,3}(?|(#{2,6}+)|(#)(?=\s|(?i:hint)))(.*))");
  static const QRegularExpression underline(R"(^ {0,3}(?:={3,}+|-{3,}+)\s*+$)");
  QList<ProseLine> lines;
  // A banner has a row of dashes above its words too.
  const auto lastStartsParagraph = [&] {
    const ProseLine before = lines.value(lines.size() - 2);
    return before.blank() || (!before.underlines && before.text.contains(underline));
  };
  bool fenced = false;
  for (const CommentText::Line& each : comment.lines) {
    const bool toggles = each.text.contains(fence);
    ProseLine line{each.text, fenced || toggles};
    fenced = fenced != toggles;
    if (const auto match = hashes.match(line.text); !line.fenced && match.hasMatch()) {
      line.level = static_cast<int>(match.capturedLength(1));
      line.heading = match.captured(2).trimmed();
    } else if (!line.fenced && line.text.contains(underline) && !lines.isEmpty() &&
               !lines.last().blank() && lines.last().level == 0 && !lines.last().fenced &&
               lastStartsParagraph()) {
      if (lines.size() > 1) lines[lines.size() - 2].text.clear();
      lines.last().level = line.text.contains('=') ? 1 : 2;
      lines.last().heading = lines.last().text.trimmed();
      line.underlines = true;
    }
    lines.append(line);
  }
  return lines;
}

}  // namespace kernelpad
