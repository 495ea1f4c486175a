#include "ui/editor/diagnostic_marks.h"

#include <QPainter>

#include "ui/editor/code_editor.h"
#include "ui/kit/icons.h"
#include "ui/kit/preferences.h"
#include "ui/views/verdict_look.h"

namespace kernelpad::ui {
namespace {

using Severity = Diagnostic::Severity;
constexpr Severity kSeverities[] = {Severity::Error, Severity::Warning, Severity::Note};

int markerOf(Severity severity) { return static_cast<int>(severity); }

}  // namespace

int DiagnosticMarks::indicatorOf(Severity severity) { return 12 - static_cast<int>(severity); }

void DiagnosticMarks::applyTheme() {
  const double ratio = editor_.devicePixelRatioF();
  editor_.SendScintilla(QsciScintilla::SCI_RGBAIMAGESETSCALE, qRound(100 * ratio));
  for (const Severity severity : kSeverities) {
    const QColor ink = colour(colourOf(severity));
    editor_.indicatorDefine(severity == Severity::Note ? QsciScintilla::DotsIndicator
                                                       : QsciScintilla::SquigglePixmapIndicator,
                            indicatorOf(severity));
    editor_.setIndicatorForegroundColor(ink, indicatorOf(severity));
    // Shapes differ too, so that colour is not the only sign. A filled one would pass for a
    // breakpoint.
    const QIcon symbol = icon(severityName(severity), colourOf(severity));
    editor_.markerDefine(symbol.pixmap({2 * kGrid, 2 * kGrid}, ratio).toImage(),
                         markerOf(severity));
  }
}

void DiagnosticMarks::underline(const Diagnostic& diagnostic) {
  const int line = std::clamp(*diagnostic.line, 1, editor_.lines());
  const long lineEnd = editor_.SendScintilla(QsciScintilla::SCI_GETLINEENDPOSITION, line - 1);
  long start = editor_.SendScintilla(QsciScintilla::SCI_GETLINEINDENTPOSITION, line - 1);
  long end = lineEnd;
  if (diagnostic.column) {
    start = editor_.byteAt({line, *diagnostic.column});
    end = editor_.byteAt({line, *diagnostic.column + std::max(1, diagnostic.length)});
    // There is nothing to underline at the end of a line, so the character before stands in.
    if (start == lineEnd) start = editor_.byteAt({line, editor_.positionAt(lineEnd).column - 1});
  }
  editor_.SendScintilla(QsciScintilla::SCI_SETINDICATORCURRENT, indicatorOf(diagnostic.severity));
  editor_.SendScintilla(QsciScintilla::SCI_INDICATORFILLRANGE, start, end - start);
}

void DiagnosticMarks::replace(const QList<Diagnostic>& diagnostics) {
  for (const Severity severity : kSeverities) {
    editor_.markerDeleteAll(markerOf(severity));
    editor_.SendScintilla(QsciScintilla::SCI_SETINDICATORCURRENT, indicatorOf(severity));
    editor_.SendScintilla(QsciScintilla::SCI_INDICATORCLEARRANGE, 0, editor_.length());
  }
  QMap<int, QList<Diagnostic>> byLine;
  for (const Diagnostic& diagnostic : diagnostics) {
    if (!diagnostic.line) continue;
    underline(diagnostic);
    byLine[std::clamp(*diagnostic.line, 1, editor_.lines())].append(diagnostic);
  }
  lines_->clear();
  for (auto [line, own] : byLine.asKeyValueRange()) {
    std::ranges::stable_sort(own, {}, &Diagnostic::severity);
    lines_->append({editor_.markerAdd(line - 1, markerOf(own.first().severity)), own});
  }
}

void DiagnosticMarks::paintMessages(QPainter& painter) const {
  QFont font = textFont(TextSize::Body);
  font.setPointSizeF(preferences().fontSize * Theme::instance().scale());
  painter.setFont(font);
  painter.setRenderHint(QPainter::Antialiasing);
  const int textLeft = editor_.textLeft();
  painter.setClipRect(editor_.viewport()->rect().adjusted(textLeft, 0, 0, 0));
  const auto [first, last] = editor_.linesShown();
  int previous = -1;
  for (const MarkedLine& marked : std::as_const(*lines_)) {
    const int line = editor_.markerLine(marked.markerHandle);
    if (line > last) break;
    if (line < first || line == std::exchange(previous, line) ||
        editor_.SendScintilla(QsciScintilla::SCI_GETLINEVISIBLE, line) == 0)
      continue;
    const long end = editor_.SendScintilla(QsciScintilla::SCI_GETLINEENDPOSITION, line);
    const auto x =
        static_cast<int>(editor_.SendScintilla(QsciScintilla::SCI_POINTXFROMPOSITION, 0, end)) +
        2 * kGrid;
    const auto y =
        static_cast<int>(editor_.SendScintilla(QsciScintilla::SCI_POINTYFROMPOSITION, 0, end));

    const Diagnostic& gravest = marked.diagnostics.first();
    const QString more = marked.diagnostics.size() > 1
                             ? QString(" (+%1)").arg(marked.diagnostics.size() - 1)
                             : QString();
    const QString text = painter.fontMetrics().elidedText(
        gravest.message + more, Qt::ElideRight, editor_.viewport()->width() - x - 2 * kGrid);
    if (text.size() < 2) continue;
    const QRect box(x, y + 1, painter.fontMetrics().horizontalAdvance(text) + 3 * kGrid / 2,
                    editor_.textHeight(line) - 2);
    painter.setPen(Qt::NoPen);
    painter.setBrush(translucent(colourOf(gravest.severity), 0.1F));
    painter.drawRoundedRect(box, 3, 3);
    painter.setPen(colour(colourOf(gravest.severity)));
    painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine, text);
  }
}

QStringList DiagnosticMarks::messagesOn(int line) const {
  QStringList messages;
  for (const MarkedLine& marked : std::as_const(*lines_)) {
    if (editor_.markerLine(marked.markerHandle) != line - 1) continue;
    for (const Diagnostic& diagnostic : marked.diagnostics) {
      messages.append((diagnostic.message + '\n' + diagnostic.hint).trimmed());
    }
  }
  return messages;
}

}  // namespace kernelpad::ui
