#include "core/source/lesson_text.h"

#include <QCryptographicHash>
#include <QRegularExpression>

#include "core/source/directive_lines.h"
#include "core/source/lesson_hints.h"

namespace kernelpad {
namespace {

/// Joins the lines of a comment for Kernelpad that starts at `at`, and takes it out of them. Gives
/// its word, "done" or "open", and what follows; both are empty if there is none.
std::pair<QString, QString> takeNote(QList<ProseLine>& lines, qsizetype at, QList<bool>& removed) {
  constexpr qsizetype kMostLines = 8;
  const QRegularExpressionMatch match = lines[at].noteStart();
  if (!match.hasMatch()) return {};
  QString note = lines[at].text.mid(match.capturedEnd());
  qsizetype last = at;
  while (!note.contains("-->") && last + 1 < std::min(lines.size(), at + kMostLines))
    note += ' ' + lines[++last].text.trimmed();
  if (!note.contains("-->")) return {};
  const QString rest = lines[at].text.left(match.capturedStart()) + note.section("-->", 1);
  lines[at].text = rest;
  removed[at] = lines[at].blank();
  std::fill(removed.begin() + at + 1, removed.begin() + last + 1, true);
  return {match.captured(1), note.section("-->", 0, 0).trimmed()};
}

/// Without its # and any comment after it.
QString titleIn(QString heading) {
  static const QRegularExpression hash(R"(^\s*+#(?=\s|$))");
  return heading.remove(hash).section("<!--", 0, 0).trimmed();
}

void readExplanation(QList<ProseLine> lines, QList<bool>& removed, LessonText& lesson) {
  static const QRegularExpression variant(R"(\bvariant\s++(\w+))");
  static const QRegularExpression pane(R"(\bpane\s++(\w+))");
  bool inTask = false;
  for (qsizetype at = 0; at < lines.size(); ++at) {
    if (removed[at]) continue;
    const auto [word, note] = takeNote(lines, at, removed);
    const ProseLine& line = lines[at];
    if (const auto match = line.taskBox(); match.hasMatch()) {
      lesson.tasks.append({lesson.explanation.size() + match.capturedStart(1),
                           line.text.mid(match.capturedEnd()).simplified()});
      inTask = true;
    } else if (!removed[at]) {
      inTask = inTask && !line.blank() && !line.fenced && line.level == 0;
      if (inTask) lesson.tasks.last().text += ' ' + line.text.simplified();
    }
    if (word == "done" && !lesson.tasks.isEmpty()) lesson.tasks.last().condition = note;
    if (word == "open") {
      lesson.variant = variant.match(note).captured(1);
      lesson.pane = pane.match(note).captured(1);
    }
    if (line.level == 1 && lesson.title.isEmpty()) lesson.title = titleIn(line.text);
    if (!removed[at] && !(line.blank() && lesson.explanation.isEmpty()))
      lesson.explanation += line.text + '\n';
  }
  while (!lesson.explanation.isEmpty() && lesson.explanation.back().isSpace())
    lesson.explanation.chop(1);
}

/// How well a comment serves as the explanation. 0 is not at all.
int fitnessOf(const CommentText& comment, const QList<ProseLine>& lines) {
  static const QRegularExpression licence(
      R"((?i)^[\s#]*+(?:copyright\b|©|SPDX-|(?:\w+ )?licen[cs]ed?\b)|all rights reserved)");
  static const QRegularExpression letter(R"(\p{L})");
  const auto isTitle = [](const ProseLine& line) {
    return line.heading.contains(letter) && !line.heading.contains(licence) &&
           !afterHintLabel(line.text);
  };
  const auto heading = std::ranges::find_if(lines, isTitle);
  if (heading != lines.end() && heading->text.trimmed().startsWith('#'))
    return comment.leading || heading->level == 1 ? 3 : 0;
  if (!comment.leading) return 0;
  if (heading != lines.end()) return 2;
  return std::ranges::any_of(lines, [](const auto& line) { return line.text.contains(licence); })
             ? 0
             : 1;
}

}  // namespace

LessonText splitLesson(const QString& text) {
  const SourceFile file({}, text.toUtf8());
  const QList<CommentText> comments = commentsOf(file);
  QList<QList<ProseLine>> prose;
  const CommentText* chosen = nullptr;
  int best = 0;
  for (const CommentText& comment : comments) {
    const int fitness = fitnessOf(comment, prose.emplace_back(proseOf(comment)));
    if (fitness > best) std::tie(best, chosen) = std::pair(fitness, &comment);
  }

  LessonText lesson;
  Splices splices;
  qsizetype commentStart = 0;
  qsizetype commentEnd = 0;
  qsizetype shortenedBy = 0;
  for (qsizetype at = 0; at < comments.size(); ++at) {
    QList<bool> removed(prose[at].size());
    // A remark in the code that starts with "Hint:" is meant to be read there.
    if (comments[at].leading || std::ranges::any_of(prose[at], &ProseLine::level))
      lesson.hints += takeHints(prose[at], removed);
    if (&comments[at] == chosen) readExplanation(prose[at], removed, lesson);
    Splices own;
    removeLines(file, comments[at], removed, own);
    if (&comments[at] == chosen) commentStart = chosen->span.offset - shortenedBy;
    for (const auto& [offset, splice] : own) shortenedBy += splice.first - splice.second.size();
    if (&comments[at] == chosen)
      commentEnd = std::max(commentStart, chosen->span.end() - shortenedBy);
    splices.merge(own);
  }
  for (qsizetype at = 0; at < lesson.hints.size(); ++at) {
    lesson.hints[at] = (lesson.hints.size() > 1 ? QString("## Hint %1").arg(at + 1) : "## Hint") +
                       "\n\n" + lesson.hints[at].trimmed();
  }

  const QByteArray copy = spliced(file.text(), splices);
  const QByteArray after = copy.mid(commentEnd).trimmed();
  const QByteArray before = chosen == nullptr || chosen->leading ? "" : copy.left(commentStart);
  lesson.copy = QString::fromUtf8(copy);
  lesson.code = QString::fromUtf8(before + after) + '\n';
  const auto lineAt = [&](qsizetype at) { return static_cast<int>(copy.left(at).count('\n')) + 1; };
  lesson.block = chosen != nullptr && chosen->block;
  lesson.commentLine = lineAt(commentStart);
  lesson.codeLine = lineAt(copy.indexOf(after.left(1), commentEnd));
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
