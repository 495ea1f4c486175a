#include "ui/editor/code_editor.h"

#include <QHelpEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QToolTip>
#include <Qsci/qscicommandset.h>

#include "core/source/text_file.h"
#include "ui/editor/cuda_lexer.h"
#include "ui/editor/diagnostic_marks.h"
#include "ui/widgets/plain_label.h"

namespace kernelpad::ui {
namespace {

constexpr int kNumberMargin = 0;
constexpr int kSymbolMargin = 1;
constexpr int kDirectiveIndicator = 8;  // the first that lexers leave free

}  // namespace

CodeEditor::CodeEditor(const QString& text)
    : lexer_(new CudaLexer(this)), marks_(std::make_unique<DiagnosticMarks>(*this)) {
  setAccessibleName("Source code");
  setFrameShape(QFrame::NoFrame);
  setUtf8(true);
  setEolMode(EolUnix);
  setLexer(lexer_);
  setAutoIndent(true);
  setIndentationsUseTabs(false);
  setIndentationWidth(2);
  setTabWidth(4);
  setBackspaceUnindents(true);
  setBraceMatching(SloppyBraceMatch);
  setCaretLineVisible(true);
  setCaretWidth(2);
  setExtraAscent(1);
  setExtraDescent(1);
  setScrollWidth(1);
  setScrollWidthTracking(true);
  setMarginLineNumbers(kNumberMargin, true);
  setMarginWidth(kSymbolMargin, 2 * kGrid);
  indicatorDefine(TextColorIndicator, kDirectiveIndicator);
  // The editor would take these before the window's actions see them.
  for (const int key : {int{Qt::Key_Escape}, (Qt::CTRL | Qt::Key_L).toCombined()}) {
    if (QsciCommand* command = standardCommands()->boundTo(key)) command->setKey(0);
  }

  setText(text);
  setModified(false);
  applyTheme();
  connect(&Theme::instance(), &Theme::changed, this, &CodeEditor::applyTheme);
  connect(this, &QsciScintilla::linesChanged, this, &CodeEditor::fitMargin);
  connect(this, &QsciScintillaBase::SCN_ZOOM, this, &CodeEditor::fitMargin);
  connect(this, &QsciScintillaBase::SCN_PAINTED, this, &CodeEditor::colourVisibleDirectives);
}

CodeEditor::~CodeEditor() = default;

void CodeEditor::applyTheme() {
  lexer_->applyTheme();
  // What lies beyond the text has the default style, which the lexer sets only when it is attached.
  SendScintilla(SCI_STYLESETBACK, STYLE_DEFAULT, colour(Colour::Surface));
  SendScintilla(SCI_STYLESETFORE, STYLE_DEFAULT, colour(Colour::Text));
  setMarginsFont(codeFont());
  setMarginsBackgroundColor(colour(Colour::Surface));
  setMarginsForegroundColor(colour(Colour::Muted));
  setCaretForegroundColor(colour(Colour::Text));
  setCaretLineBackgroundColor(colour(Colour::CurrentLine));
  setSelectionBackgroundColor(colour(Colour::Selection));
  resetSelectionForegroundColor();
  setMatchedBraceBackgroundColor(colour(Colour::Selection));
  setMatchedBraceForegroundColor(colour(Colour::Text));
  setUnmatchedBraceBackgroundColor(colour(Colour::Surface));
  setUnmatchedBraceForegroundColor(colour(Colour::Bad));
  setIndicatorForegroundColor(colour(Colour::Directive), kDirectiveIndicator);
  marks_->applyTheme();
  fitMargin();
}

void CodeEditor::fitMargin() {
  setMarginWidth(kNumberMargin, QString::number(std::max(lines(), 10) * 10) + ' ');
}

// To the lexer they are comments. Only the lines on screen are looked at, so any file stays quick.
void CodeEditor::colourVisibleDirectives() {
  static const QRegularExpression directive(R"(^\s*//>(?!>))");
  SendScintilla(SCI_SETINDICATORCURRENT, kDirectiveIndicator);
  const int last = std::min(
      lines() - 1, firstVisibleLine() + static_cast<int>(SendScintilla(SCI_LINESONSCREEN)));
  for (int line = firstVisibleLine(); line <= last; ++line) {
    const long start = SendScintilla(SCI_POSITIONFROMLINE, line);
    // A range that is already as asked causes no repaint, so this comes to rest.
    SendScintilla(
        directive.match(text(line)).hasMatch() ? SCI_INDICATORFILLRANGE : SCI_INDICATORCLEARRANGE,
        start, lineLength(line));
  }
}

long CodeEditor::byteAt(TextPosition position) const {
  const int line = std::clamp(position.line, 1, lines()) - 1;
  const long start = SendScintilla(SCI_POSITIONFROMLINE, line);
  const long characters =
      SendScintilla(SCI_COUNTCHARACTERS, start, SendScintilla(SCI_GETLINEENDPOSITION, line));
  return SendScintilla(SCI_POSITIONRELATIVE, start,
                       std::clamp<long>(position.column - 1, 0, characters));
}

TextPosition CodeEditor::positionAt(long byte) const {
  const long line = SendScintilla(SCI_LINEFROMPOSITION, byte);
  const long characters =
      SendScintilla(SCI_COUNTCHARACTERS, SendScintilla(SCI_POSITIONFROMLINE, line), byte);
  return {static_cast<int>(line) + 1, static_cast<int>(characters) + 1};
}

TextPosition CodeEditor::caret() const { return positionAt(SendScintilla(SCI_GETCURRENTPOS)); }

void CodeEditor::moveCaretTo(TextPosition position) {
  SendScintilla(SCI_GOTOPOS, byteAt(position));
}

void CodeEditor::setDiagnostics(const QList<Diagnostic>& diagnostics) {
  marks_->replace(diagnostics);
  viewport()->update();
}

QByteArray CodeEditor::fromMimeData(const QMimeData* source, bool& rectangular) const {
  const QString pasted =
      withPlainLineEnds(QString::fromUtf8(QsciScintilla::fromMimeData(source, rectangular)));
  const Result<void> fits = checkTextLimits(pasted, "The pasted text");
  if (fits) return pasted.toUtf8();
  emit const_cast<CodeEditor*>(this)->pasteRefused(fits.error().message);
  // A paste replaces the selection, which must not be lost for nothing.
  return selectedText().toUtf8();
}

void CodeEditor::paintEvent(QPaintEvent* event) {
  QsciScintilla::paintEvent(event);
  QPainter painter(viewport());
  marks_->paintMessages(painter);
}

bool CodeEditor::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QsciScintilla::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const long byte = SendScintilla(SCI_POSITIONFROMPOINT, help->x(), help->y());
  QToolTip::showText(help->globalPos(),
                     plainToolTip(marks_->messagesOn(positionAt(byte).line).join('\n')), this);
  return true;
}

}  // namespace kernelpad::ui
