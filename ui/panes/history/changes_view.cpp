#include "ui/panes/history/changes_view.h"

#include "core/base/line_changes.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

/// The changed lines with two around each, every one after its sign and its number.
QStringList changedLines(const QString& before, const QString& after) {
  using Kind = LineChange::Kind;
  constexpr qsizetype kContext = 2;
  const QStringList earlier = before.split('\n');
  const QStringList later = after.split('\n');
  const std::optional<QList<LineChange>> changes = changesBetween(earlier, later);
  if (!changes) return {"Too many lines differ to list them."};
  QStringList lines;
  qsizetype last = -1;
  for (qsizetype at = 0; at < changes->size(); ++at) {
    const QList<LineChange> near = changes->mid(at - kContext, 2 * kContext + 1);
    if (std::ranges::count(near, Kind::Same, &LineChange::kind) == near.size()) continue;
    if (std::exchange(last, at) != at - 1 && !lines.isEmpty()) lines.append(QString());
    const auto [kind, index] = (*changes)[at];
    lines.append(" +-"[static_cast<int>(kind)] + QString::number(index + 1).rightJustified(4) +
                 "  " + (kind == Kind::Removed ? earlier : later)[index]);
  }
  return lines;
}

QStringList optionsOf(const RunRecord& record) {
  return {"Device: " + record.source.device.name,
          "Target: " + (record.source.target.isEmpty() ? "automatic" : record.source.target),
          record.settings.cache == CacheState::Cold ? "Cold L2" : "Warm L2",
          record.settings.method == TimingMethod::Cupti ? "Timed by CUPTI" : "Timed by events"};
}

}  // namespace

ChangesView::ChangesView() {
  setAccessibleName("Changes");
  setReadOnly(true);
  setUndoRedoEnabled(false);
  setFrameShape(QFrame::NoFrame);
  setLineWrapMode(NoWrap);
  setFont(codeFont());
  connect(&Theme::instance(), &Theme::changed, this, &ChangesView::fill);
}

void ChangesView::present(const QString& heading, const RunRecord& before, const RunRecord& after) {
  QStringList lines;
  const QStringList earlier = optionsOf(before);
  const QStringList later = optionsOf(after);
  for (qsizetype at = 0; at < earlier.size(); ++at) {
    if (earlier[at] != later[at]) lines << "- " + earlier[at] << "+ " + later[at];
  }
  lines << changedLines(before.source.text, after.source.text);
  QMap<QString, std::pair<QString, QString>> headers;
  for (const HeaderText& header : before.source.headers) headers[header.path].first = header.text;
  for (const HeaderText& header : after.source.headers) headers[header.path].second = header.text;
  for (const auto& [path, texts] : headers.asKeyValueRange()) {
    if (texts.first != texts.second)
      lines << QString() << "In " + path + ':' << changedLines(texts.first, texts.second);
  }
  lines.prepend(heading + (lines.isEmpty() ? ": nothing differs." : ":"));
  if (std::exchange(lines_, lines) != lines) fill();
}

void ChangesView::fill() {
  clear();
  QTextCursor cursor(document());
  cursor.beginEditBlock();
  for (const QString& line : std::as_const(lines_)) {
    QTextCharFormat format;
    Colour meaning = line.startsWith('+') ? Colour::Good : Colour::Muted;
    if (line.startsWith('-')) meaning = Colour::Bad;
    format.setForeground(colour(meaning));
    cursor.insertText(line + '\n', format);
  }
  cursor.endEditBlock();
  moveCursor(QTextCursor::Start);
}

}  // namespace kernelpad::ui
