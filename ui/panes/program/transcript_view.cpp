#include "ui/panes/program/transcript_view.h"

#include <QKeyEvent>
#include <QPainter>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

using Voice = Transcript::Voice;

constexpr qsizetype kMostBytesAtOnce = 128 << 10;
/// Wrapping measures every line, which for more than this would keep a processor busy.
constexpr qsizetype kMostWrappedBytes = 64 << 10;
constexpr const char* kErrorMark = "err";

/// A voice's number is its Scintilla style.
int styleOfVoice(Voice voice) { return static_cast<int>(voice); }

}  // namespace

TranscriptView::TranscriptView(std::function<const Transcript*()> source)
    : source_(std::move(source)) {
  setAccessibleName("Program's output");
  setReadOnly(true);
  SendScintilla(SCI_SETUNDOCOLLECTION, 0L);
  SendScintilla(SCI_SETMODEVENTMASK, 0L);
  SendScintilla(SCI_SETMARGINLEFT, 0UL, long{kGrid});
  setMarginType(0, SymbolMarginDefaultBackgroundColor);
  setMarginWidth(1, 0);
  setTabWidth(8);
  setWrapVisualFlags(WrapFlagByBorder);
  setMinimumHeight(6 * kGrid);
  TranscriptView::applyLook();
}

void TranscriptView::applyLook() {
  resetStyles();
  TextView::applyLook();
  for (const auto& [voice, ink] : {std::pair(Voice::Output, Colour::Text),
                                   {Voice::Errors, Colour::Bad},
                                   {Voice::Input, Colour::Accent}})
    SendScintilla(SCI_STYLESETFORE, styleOfVoice(voice), colour(stale_ ? Colour::Muted : ink));
  SendScintilla(SCI_STYLESETBOLD, styleOfVoice(Voice::Input), 1L);
  const int mark = QFontMetrics(textFont(TextSize::Small)).horizontalAdvance(kErrorMark);
  setMarginWidth(0, hasErrors_ ? 2 * kGrid + mark : kGrid);
}

void TranscriptView::setStale(bool stale) {
  if (std::exchange(stale_, stale) != stale) applyLook();
}

void TranscriptView::restart() {
  setText({});
  setScrollWidth(1);
  setWrapMode(WrapWord);
  hasErrors_ = false;
  applyLook();
  showMore();
}

void TranscriptView::catchUp() {
  if (!filler_.isActive()) filler_.start();
}

void TranscriptView::showMore() {
  const Transcript* transcript = source_();
  const qsizetype start = length();
  if (transcript == nullptr || transcript->text().size() <= start) return;
  const QByteArray& text = transcript->text();
  const qsizetype lineEnd = text.indexOf('\n', start + kMostBytesAtOnce);
  const qsizetype end = lineEnd < 0 ? text.size() : lineEnd + 1;
  const QByteArray voices = transcript->voices().sliced(start, end - start);
  // Someone who has scrolled up is reading.
  const bool follows = firstVisibleLine() + SendScintilla(SCI_LINESONSCREEN) >=
                       SendScintilla(SCI_VISIBLEFROMDOCLINE, lines() - 1);
  if (end > kMostWrappedBytes) setWrapMode(WrapNone);
  setReadOnly(false);
  SendScintilla(SCI_APPENDTEXT, voices.size(), text.constData() + start);
  setReadOnly(true);
  SendScintilla(SCI_STARTSTYLING, start, 0L);
  SendScintilla(SCI_SETSTYLINGEX, voices.size(), voices.constData());
  if (!hasErrors_ && voices.contains(static_cast<char>(Voice::Errors))) {
    hasErrors_ = true;
    applyLook();
  }
  if (follows) {
    ensureLineVisible(lines() - 1);  // which wraps the new lines
    SendScintilla(SCI_SCROLLTOEND);
  }
  if (end < text.size()) filler_.start();
}

bool TranscriptView::event(QEvent* event) {
  // The window's commands would act on the editor.
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::SelectAll)) {
      event->accept();
      return true;
    }
  }
  return TextView::event(event);
}

void TranscriptView::paintEvent(QPaintEvent* event) {
  TextView::paintEvent(event);
  if (!hasErrors_) return;
  QPainter painter(viewport());
  painter.setFont(textFont(TextSize::Small));
  painter.setPen(colour(stale_ ? Colour::Muted : Colour::Bad));
  QRect place(0, 0, marginWidth(0), textHeight(0));
  for (int row = firstVisibleLine(); place.top() < viewport()->height(); ++row) {
    const long line = SendScintilla(SCI_DOCLINEFROMVISIBLE, row);
    const long start = SendScintilla(SCI_POSITIONFROMLINE, line);
    if (line < lines() && SendScintilla(SCI_VISIBLEFROMDOCLINE, line) == row &&
        SendScintilla(SCI_GETSTYLEAT, start) == styleOfVoice(Voice::Errors))
      painter.drawText(place, Qt::AlignRight | Qt::AlignVCenter, kErrorMark);
    place.translate(0, place.height());
  }
}

}  // namespace kernelpad::ui
