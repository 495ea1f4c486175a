#include "core/source/comment_text.h"

#include <QRegularExpression>

namespace kernelpad {
namespace {

SourceSpan insideOfBlock(const Token& token) {
  std::string_view inside = token.text.substr(2);
  if (inside.ends_with("*/")) inside.remove_suffix(2);
  const size_t start = std::min(inside.find_first_not_of("*!"), inside.size());
  inside.remove_prefix(start);
  while (inside.ends_with('*') &&
         inside.find_first_not_of(" \t*", inside.rfind('\n') + 1) == std::string_view::npos)
    inside.remove_suffix(1);
  return {token.offset + 2 + static_cast<qsizetype>(start), static_cast<qsizetype>(inside.size())};
}

QList<CommentText::Line> linesWithin(const SourceFile& file, SourceSpan span) {
  QList<CommentText::Line> lines;
  qsizetype offset = span.offset;
  for (const QByteArray& line : file.textOf(span).split('\n')) {
    lines.append(
        {QString::fromUtf8(line), {offset, std::min(line.size() + 1, span.end() - offset)}});
    offset += line.size() + 1;
  }
  return lines;
}

void removeDecoration(CommentText& comment) {
  static const QRegularExpression slashes(R"(^\s*//+!?)");
  static const QRegularExpression star(R"(^\s*\*)");
  static const QRegularExpression visible(R"(\S)");
  // A block's first line starts after its /*, so it has no star or indentation in common.
  const auto rest = std::span(comment.lines).subspan(comment.block ? 1 : 0);
  if (comment.block) comment.lines.first().text = comment.lines.first().text.trimmed();
  const bool starred = std::ranges::all_of(rest, [](const CommentText::Line& line) {
    return line.text.contains(star) || !line.text.contains(visible);
  });
  qsizetype indentation = std::numeric_limits<qsizetype>::max();
  for (CommentText::Line& line : rest) {
    if (!comment.block || starred) line.text.remove(comment.block ? star : slashes);
    if (const qsizetype start = line.text.indexOf(visible); start >= 0)
      indentation = std::min(indentation, start);
  }
  for (CommentText::Line& line : rest) line.text = line.text.mid(indentation);
}

}  // namespace

QList<CommentText> commentsOf(const SourceFile& file) {
  QList<CommentText> comments;
  bool leading = true;
  int lineAfterCode = 1;
  for (const Token& token : file.tokens()) {
    const int line = file.lineAt(token.offset);
    const bool block = token.text.starts_with("/*");
    if (token.kind != Token::Kind::Comment || token.text.starts_with("//>")) {
      leading = false;
      lineAfterCode = file.lineAt(token.end()) + 1;
    } else if (line >= lineAfterCode && block) {
      comments.append({linesWithin(file, insideOfBlock(token)),
                       {token.offset, token.end() - token.offset},
                       true,
                       leading});
    } else if (const qsizetype start = file.lineSpan(line).offset;
               line >= lineAfterCode &&
               (comments.isEmpty() || comments.last().span.end() <= start)) {
      if (comments.isEmpty() || comments.last().block || comments.last().span.end() + 1 != start)
        comments.append({.span = {start}, .leading = leading});
      CommentText& comment = comments.last();
      comment.lines += linesWithin(file, {start, token.end() - start});
      if (token.end() < file.text().size()) ++comment.lines.last().span.length;
      comment.span.length = token.end() - comment.span.offset;
    }
  }
  for (CommentText& comment : comments) removeDecoration(comment);
  return comments;
}

void removeLines(const SourceFile& file, const CommentText& comment, const QList<bool>& removed,
                 Splices& splices) {
  const auto continues = [&](qsizetype line) {
    const SourceSpan span =
        line >= 0 ? comment.lines[line].span : file.lineSpan(file.lineAt(comment.span.offset) - 1);
    return (line >= 0 || comment.span.offset > 0) && file.textOf(span).trimmed().endsWith('\\');
  };
  for (qsizetype first = 0; first < removed.size(); ++first) {
    if (!removed[first]) continue;
    qsizetype last = first;
    while (last + 1 < removed.size() && removed[last + 1]) ++last;
    // Markdown breaks a line with a backslash, which to C++ joins it to the next.
    QByteArray rest;
    if (continues(first - 1)) rest = comment.block ? " \n" : "//\n";
    if (!comment.block && continues(last)) rest = "//\\\n";
    const qsizetype offset = comment.lines[first].span.offset;
    splices[offset] = {comment.lines[last].span.end() - offset, rest};
    first = last;
  }
}

}  // namespace kernelpad
