#include "ui/editor/code_editor.h"

#include <QHelpEvent>
#include <QMimeData>
#include <QPainter>
#include <QPointer>
#include <QRegularExpression>
#include <QToolTip>
#include <QUrl>
#include <Qsci/qscistyle.h>

#include "core/source/place_map.h"
#include "core/source/text_file.h"
#include "ui/editor/assistant.h"
#include "ui/editor/cost_margin.h"
#include "ui/editor/cuda_lexer.h"
#include "ui/editor/diagnostic_marks.h"
#include "ui/kit/plain_label.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {
namespace {

constexpr int kNumberMargin = 0;
constexpr int kSymbolMargin = 1;
constexpr int kFoldMargin = 2;
constexpr int kDimIndicator = 8;  // the first that lexers leave free
constexpr int kDirectiveIndicator = 9;
/// After those of the diagnostics.
constexpr int kBreakpointMarker = 3;
constexpr int kStepLineMarker = 4;
constexpr int kStepArrowMarker = 5;

}  // namespace

CodeEditor::CodeEditor(const QString& text)
    : lexer_(new CudaLexer(this)),
      marks_(std::make_unique<DiagnosticMarks>(*this)),
      costs_(std::make_unique<CostMargin>(*this)),
      assistant_(new Assistant(*this)) {
  setAccessibleName("Source code");
  lexer_->setFoldCompact(false);
  lexer_->setFoldComments(true);
  setLexer(lexer_);
  setAutoIndent(true);
  setBackspaceUnindents(true);
  setBraceMatching(SloppyBraceMatch);
  setCaretLineVisible(true);
  setCaretWidth(2);
  setMarginLineNumbers(kNumberMargin, true);
  setMarginWidth(kSymbolMargin, 2 * kGrid);
  setFolding(PlainFoldStyle, kFoldMargin);
  SendScintilla(SCI_MARKERDEFINE, SC_MARKNUM_FOLDER, SC_MARK_ARROW);
  SendScintilla(SCI_MARKERDEFINE, SC_MARKNUM_FOLDEROPEN, SC_MARK_ARROWDOWN);
  setMarginType(CostMargin::kMargin, TextMargin);
  markerDefine(Circle, kBreakpointMarker);
  setMarginSensitivity(kNumberMargin, true);
  setMarginSensitivity(kSymbolMargin, true);
  setAnnotationDisplay(AnnotationIndented);
  markerDefine(Background, kStepLineMarker);
  markerDefine(RightArrow, kStepArrowMarker);
  indicatorDefine(TextColorIndicator, kDirectiveIndicator);
  indicatorDefine(TextColorIndicator, kDimIndicator);
  setText(text);
  setModified(false);
  applyLook();
  connect(this, &QsciScintilla::linesChanged, this, &CodeEditor::fitMargin);
  // Queued, because Scintilla does not repaint for what changes during a paint.
  connect(this, &QsciScintillaBase::SCN_PAINTED, this, &CodeEditor::colourVisibleDirectives,
          Qt::QueuedConnection);
}

CodeEditor::~CodeEditor() = default;

void CodeEditor::shareTextWith(const CodeEditor& other) {
  setDocument(other.document());
  marks_->shareWith(*other.marks_);
  conditions_ = other.conditions_;
  fitMargin();
}

void CodeEditor::applyLook() {
  lexer_->applyTheme(zoomedFont());
  TextView::applyLook();
  setIndentationsUseTabs(preferences().indentWithTabs);
  setIndentationWidth(preferences().indentation);
  setTabWidth(preferences().indentWithTabs ? preferences().indentation : 4);
  setMatchedBraceBackgroundColor(colour(Colour::Selection));
  setMatchedBraceForegroundColor(colour(Colour::Text));
  setUnmatchedBraceBackgroundColor(colour(Colour::Surface));
  setUnmatchedBraceForegroundColor(colour(Colour::Bad));
  setIndicatorForegroundColor(colour(Colour::Directive), kDirectiveIndicator);
  setIndicatorForegroundColor(colour(Colour::Muted), kDimIndicator);
  setFoldMarginColors(colour(Colour::Surface), colour(Colour::Surface));
  for (const int marker : {SC_MARKNUM_FOLDER, SC_MARKNUM_FOLDEROPEN}) {
    const QColor ink = colour(marker == SC_MARKNUM_FOLDER ? Colour::Accent : Colour::Muted);
    SendScintilla(SCI_MARKERSETFORE, marker, ink);
    SendScintilla(SCI_MARKERSETBACK, marker,
                  marker == SC_MARKNUM_FOLDER ? ink : colour(Colour::Surface));
  }
  setCallTipsBackgroundColor(colour(Colour::Window));
  setCallTipsForegroundColor(colour(Colour::Text));
  setCallTipsHighlightColor(colour(Colour::Accent));
  setMarkerBackgroundColor(colour(Colour::Bad), kBreakpointMarker);
  setMarkerForegroundColor(colour(Colour::Bad), kBreakpointMarker);
  setBreakpoints(breakpoints());
  // Translucent, so that it shows on the caret's line too.
  setMarkerBackgroundColor(translucent(Colour::Accent, 0.2F), kStepLineMarker);
  setMarkerBackgroundColor(colour(Colour::Accent), kStepArrowMarker);
  setMarkerForegroundColor(colour(Colour::Surface), kStepArrowMarker);
  // On a projector there is no scrolling sideways.
  setWrapMode(Theme::instance().scale() > 1 || isReadOnly() ? WrapWord : WrapNone);
  setWrapIndentMode(WrapIndentIndented);
  marks_->applyTheme();
  costs_->fitWidth();
  setMarginWidth(kFoldMargin, Theme::instance().scale() > 1 ? 0 : 14);
  setScrollWidth(1);  // it only ever grows by itself
  fitToProjector();
}

void CodeEditor::resizeEvent(QResizeEvent* event) {
  const auto showsCaret = [this] {
    const auto [first, last] = linesShown();
    return caret().line > first && caret().line <= last;
  };
  // A pane that opens by itself must not cover the line that is being typed, or stepped through.
  const auto wasInSight = [&](long byte) {
    const long top = SendScintilla(SCI_POINTYFROMPOSITION, 0, byte);
    return top >= 0 && top < event->oldSize().height();
  };
  const bool caretWasInSight = hasFocus() && wasInSight(SendScintilla(SCI_GETCURRENTPOS));
  const bool stepWasInSight = stepLine() > 0 && wasInSight(byteAt({stepLine()}));
  TextView::resizeEvent(event);
  if (stepWasInSight) {
    revealStep();
  } else if (caretWasInSight && !showsCaret()) {
    ensureCursorVisible();
  }
  if (Theme::instance().scale() > 1) fitToProjector();
}

// A wrapped line is harder to follow than smaller type, so the type shrinks until lines fit.
void CodeEditor::fitToProjector() {
  constexpr qsizetype kUsualColumns = 80;
  constexpr int kLinesMeasured = 500;
  constexpr double kLeastShare = 0.72;
  qsizetype columns = 0;
  for (int line = 0; Theme::instance().scale() > 1 && line < std::min(lines(), kLinesMeasured);
       ++line) {
    if (SendScintilla(SCI_GETLINEVISIBLE, line) != 0)
      columns = std::max(columns, std::min(text(line).size(), kUsualColumns + 1));
  }
  const auto fits = [&] {
    fitMargin();
    return SendScintilla(SCI_TEXTWIDTH, STYLE_DEFAULT, QByteArray(columns, 'x').constData()) <=
           viewport()->width() - textLeft();
  };
  const double size = zoomedFont().pointSizeF();
  int zoom = 0;
  zoomTo(zoom);
  while (!fits() && columns > 0 && size + zoom - 1 >= kLeastShare * size) zoomTo(--zoom);
}

void CodeEditor::fitMargin() {
  setMarginWidth(kNumberMargin, QString::number(std::max(lines(), 10) * 10) + ' ');
}

// To the lexer they are comments. Only the lines on screen are looked at, so any file stays quick.
void CodeEditor::colourVisibleDirectives() {
  static const QRegularExpression directive(R"(^\s*//>(?!>))");
  SendScintilla(SCI_SETINDICATORCURRENT, kDirectiveIndicator);
  const auto [first, last] = linesShown();
  for (int line = first; line <= last; ++line) {
    if (SendScintilla(SCI_GETLINEVISIBLE, line) == 0) continue;
    const long start = SendScintilla(SCI_POSITIONFROMLINE, line);
    // A range that is already as asked causes no repaint, so this comes to rest.
    SendScintilla(
        directive.match(text(line)).hasMatch() ? SCI_INDICATORFILLRANGE : SCI_INDICATORCLEARRANGE,
        start, lineLength(line));
  }
}

QByteArray CodeEditor::utf8() const {
  return {static_cast<const char*>(SendScintillaPtrResult(SCI_GETCHARACTERPOINTER)), length()};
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
  const int line = std::clamp(position.line, 1, lines()) - 1;
  SendScintilla(SCI_ENSUREVISIBLE, line);
  const auto [first, last] = linesShown();
  SendScintilla(SCI_GOTOPOS, byteAt(position));
  if (line < first || line >= last) SendScintilla(SCI_VERTICALCENTRECARET);
}

std::pair<int, int> CodeEditor::linesShown() const {
  const auto lineAt = [this](long row) {
    return std::min(lines() - 1, static_cast<int>(SendScintilla(SCI_DOCLINEFROMVISIBLE, row)));
  };
  return {lineAt(firstVisibleLine()),
          lineAt(firstVisibleLine() + SendScintilla(SCI_LINESONSCREEN))};
}

int CodeEditor::textLeft() const {
  return marginWidth(kNumberMargin) + marginWidth(kSymbolMargin) + marginWidth(kFoldMargin) +
         marginWidth(CostMargin::kMargin);
}

void CodeEditor::markStep(int line) {
  if (line == stepLine()) return;
  for (const int marker : {kStepLineMarker, kStepArrowMarker}) {
    markerDeleteAll(marker);
    if (line > 0) markerAdd(line - 1, marker);
  }
  if (line > 0) revealStep();
}

void CodeEditor::revealStep() {
  const int line = stepLine();
  ensureLineVisible(line - 1);
  const auto [first, last] = linesShown();
  if (line - 1 < first || line >= last)
    setFirstVisibleLine(static_cast<int>(SendScintilla(SCI_VISIBLEFROMDOCLINE, line - 1) -
                                         SendScintilla(SCI_LINESONSCREEN) / 3));
}

int CodeEditor::stepLine() const { return markerFindNext(0, 1U << kStepArrowMarker) + 1; }

void CodeEditor::setBreakpoints(const QMap<int, QString>& conditions) {
  markerDeleteAll(kBreakpointMarker);
  clearAnnotations();
  conditions_->clear();
  // Scintilla has few styles to give out, so all editors share the number of this one.
  static const int kStyleNumber = QsciStyle().style();
  const QsciStyle style(kStyleNumber, {}, colour(Colour::Bad), colour(Colour::Surface),
                        zoomedFont());
  for (const auto& [line, condition] : conditions.asKeyValueRange()) {
    (*conditions_)[markerAdd(line - 1, kBreakpointMarker)] = condition;
    if (!condition.isEmpty()) annotate(line - 1, "↑ stop if " + condition, style);
  }
}

QMap<int, QString> CodeEditor::breakpoints() const {
  QMap<int, QString> conditions;
  for (const auto& [handle, condition] : conditions_->asKeyValueRange())
    if (const int line = markerLine(handle); line >= 0) conditions[line + 1] = condition;
  return conditions;
}

void CodeEditor::replaceBytes(long start, long end, const QByteArray& bytes) {
  SendScintilla(SCI_SETTARGETRANGE, start, end);
  SendScintilla(SCI_REPLACETARGET, bytes.size(), bytes.constData());
}

void CodeEditor::apply(const QList<Replacement>& edits) {
  if (edits.isEmpty()) return;
  // They are made as one edit, because the whole window answers to each.
  const QByteArray before = utf8();
  const long first = byteAt({edits.first().line, edits.first().column});
  const std::array<long, 2> selection{SendScintilla(SCI_GETANCHOR),
                                      SendScintilla(SCI_GETCURRENTPOS)};
  std::array<long, 2> moved = selection;
  QByteArray after;
  long copied = first;
  for (const Replacement& edit : edits) {
    const long start = std::max(copied, byteAt({edit.line, edit.column}));
    const long end = std::max(start, SendScintilla(SCI_POSITIONRELATIVE, start, edit.length));
    const QByteArray bytes = edit.text.toUtf8();
    after += before.mid(copied, start - copied) + bytes;
    copied = end;
    for (size_t at = 0; at < selection.size(); ++at) {
      if (selection[at] > start) moved[at] += bytes.size() - (std::min(selection[at], end) - start);
    }
  }
  beginUndoAction();
  replaceBytes(first, copied, after);
  endUndoAction();
  SendScintilla(SCI_SETANCHOR, moved[0]);
  SendScintilla(SCI_SETCURRENTPOS, moved[1]);
}

void CodeEditor::changeTextTo(const QByteArray& wanted) {
  const QByteArray before = utf8();
  if (before == wanted) return;
  // No character may be cut in two.
  const auto continues = [](const QByteArray& text, qsizetype at) {
    return at < text.size() && (text[at] & 0xC0) == 0x80;
  };
  qsizetype start = std::ranges::mismatch(before, wanted).in1 - before.begin();
  while (start > 0 && continues(before, start)) --start;
  qsizetype kept =
      std::mismatch(before.rbegin(), before.rend() - start, wanted.rbegin(), wanted.rend() - start)
          .first -
      before.rbegin();
  while (continues(before, before.size() - kept)) --kept;
  const qsizetype end = before.size() - kept;
  const PlaceMap moves(before, wanted, {start, end - start}, wanted.size() - kept - start);
  const long byte = SendScintilla(SCI_GETCURRENTPOS);
  QMap<qsizetype, QString> stops;
  for (const auto& [line, condition] : breakpoints().asKeyValueRange())
    stops[moves.after(SendScintilla(SCI_GETLINEINDENTPOSITION, line - 1), true)] = condition;
  const int top = firstVisibleLine();
  beginUndoAction();
  replaceBytes(start, end, wanted.mid(start, wanted.size() - kept - start));
  endUndoAction();
  // Scintilla leaves a caret and the marks that were in the replaced part at its start.
  if (byte > start && byte <= end) {
    SendScintilla(SCI_SETEMPTYSELECTION, static_cast<long>(moves.after(byte)));
    setFirstVisibleLine(top);
  }
  QMap<int, QString> conditions;
  for (const auto& [place, condition] : stops.asKeyValueRange())
    conditions[positionAt(place).line] = condition;
  if (conditions == breakpoints()) return;
  setBreakpoints(conditions);
  emit breakpointsMoved();
}

void CodeEditor::toggleComment() {
  // A //> line is not yet commented out.
  static const QRegularExpression commented(R"(^(\s*)(//(?!>) ?))");
  static const QRegularExpression firstMark(R"(\S)");
  const TextPosition from = positionAt(SendScintilla(SCI_GETSELECTIONSTART));
  const TextPosition to = positionAt(SendScintilla(SCI_GETSELECTIONEND));
  QList<Replacement> removals;
  QList<Replacement> additions;
  int column = INT_MAX;
  for (int line = from.line; line <= std::max(from.line, to.line - (to.column == 1 ? 1 : 0));
       ++line) {
    const QString words = text(line - 1);
    if (!words.contains(firstMark)) continue;
    column = std::min(column, static_cast<int>(words.indexOf(firstMark)) + 1);
    additions.append({line, 0, 0, "// "});
    if (const auto match = commented.match(words); match.hasMatch())
      removals.append({line, static_cast<int>(match.capturedStart(2)) + 1,
                       static_cast<int>(match.capturedLength(2))});
  }
  for (Replacement& addition : additions) addition.column = column;
  apply(removals.size() == additions.size() ? removals : additions);
}

void CodeEditor::dim(const QList<TextRange>& ranges) {
  SendScintilla(SCI_SETINDICATORCURRENT, kDimIndicator);
  SendScintilla(SCI_INDICATORCLEARRANGE, 0, length());
  for (const TextRange& range : ranges) {
    const long start = byteAt({range.line, range.column});
    SendScintilla(SCI_INDICATORFILLRANGE, start, byteAt({range.endLine, range.endColumn}) - start);
  }
}

bool CodeEditor::isDimmed(TextPosition position) const {
  return SendScintilla(SCI_INDICATORVALUEAT, kDimIndicator, byteAt(position)) != 0;
}

void CodeEditor::dragEnterEvent(QDragEnterEvent* event) {
  // A file that is dropped is for the window to open.
  if (std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile)) {
    event->ignore();
  } else {
    QsciScintilla::dragEnterEvent(event);
  }
}

bool CodeEditor::event(QEvent* event) {
  // Escape closes a list or a tip before it stops a run.
  if (event->type() == QEvent::ShortcutOverride &&
      static_cast<QKeyEvent*>(event)->key() == Qt::Key_Escape &&
      (isListActive() || isCallTipActive())) {
    event->accept();
    return true;
  }
  return QsciScintilla::event(event);
}

void CodeEditor::keyPressEvent(QKeyEvent* event) {
  if (event->key() == Qt::Key_Escape && (isListActive() || isCallTipActive())) {
    assistant_->dismiss();
    return;
  }
  const char typed = event->text().size() == 1 ? event->text()[0].toLatin1() : '\0';
  if (!isReadOnly() &&
      (event->key() == Qt::Key_Backspace ? closer_.erasePair() : closer_.stepOver(typed)))
    return;
  // A new line would take the folded body from its head, and leave it hidden.
  const bool breaksLine = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (breaksLine && SendScintilla(SCI_GETFOLDEXPANDED, caret().line - 1) == 0)
    SendScintilla(SCI_TOGGLEFOLD, caret().line - 1);
  // Indentation goes by styles, which are otherwise only brought up to date by a paint.
  const long caretByte = SendScintilla(SCI_GETCURRENTPOS);
  if (SendScintilla(SCI_GETENDSTYLED) < caretByte)
    SendScintilla(SCI_COLOURISE, byteAt({positionAt(SendScintilla(SCI_GETENDSTYLED)).line}),
                  caretByte);
  const bool chooses = isListActive();
  QsciScintilla::keyPressEvent(event);
  if (isReadOnly()) return;
  closer_.close(typed);
  if (breaksLine && !chooses) closer_.openBlock();
}

void CodeEditor::mousePressEvent(QMouseEvent* event) {
  const QPoint place = event->position().toPoint();
  const long byte = SendScintilla(SCI_CHARPOSITIONFROMPOINTCLOSE, place.x(), place.y());
  assistant_->dismiss();
  if (event->button() != Qt::LeftButton || event->modifiers() != Qt::ControlModifier || byte < 0) {
    QsciScintilla::mousePressEvent(event);
    return;
  }
  setFocus();
  SendScintilla(SCI_GOTOPOS, byte);
  emit definitionWanted();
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
  costs_->paint(painter);
  marks_->paintMessages(painter);
}

bool CodeEditor::viewportEvent(QEvent* event) {
  if (event->type() == QEvent::MouseMove || event->type() == QEvent::Leave) ++pointerMoves_;
  if (event->type() != QEvent::ToolTip) return QsciScintilla::viewportEvent(event);
  showHelp(*static_cast<QHelpEvent*>(event));
  return true;
}

void CodeEditor::showHelp(const QHelpEvent& help) {
  const long byte = SendScintilla(SCI_POSITIONFROMPOINT, help.x(), help.y());
  const long character = SendScintilla(SCI_CHARPOSITIONFROMPOINTCLOSE, help.x(), help.y());
  const int line = positionAt(byte).line;
  // The debugger's value and clangd's words come later, each into its place.
  enum Part { Value, Messages, Meaning, Costs };
  const auto parts = std::make_shared<QStringList>(
      QStringList{{},
                  marks_->messagesOn(line).join("\n\n"),
                  {},
                  help.x() < textLeft() ? costs_->helpAt(line) : QString()});
  const auto show = [self = QPointer(this), asked = ++pointerMoves_, parts,
                     place = help.globalPos()](Part part, const QString& text) {
    if (!self || self->pointerMoves_ != asked) return;
    (*parts)[part] = text;
    QStringList given = *parts;
    given.removeAll(QString());
    QToolTip::showText(place, plainToolTip(given.join("\n\n")), self);
  };
  show(Meaning, character >= 0 ? assistant_->helpAt(character) : QString());
  if (character < 0) return;
  assistant_->askForHelpAt(character, std::bind_front(show, Meaning));
  if (askForValue) askForValue(positionAt(character), std::bind_front(show, Value));
}

}  // namespace kernelpad::ui
