#pragma once

#include "core/model/compilation.h"
#include "ui/editor/bracket_closer.h"
#include "ui/kit/text_view.h"
#include "ui/state/text_document.h"

class QHelpEvent;

namespace kernelpad::ui {

class Assistant;
class CostMargin;
class CudaLexer;
class DiagnosticMarks;

class CodeEditor : public TextView {
  Q_OBJECT

 public:
  explicit CodeEditor(const QString& text);
  ~CodeEditor() override;

  /// Shows the very text of another editor, with its marks and its steps to undo.
  void shareTextWith(const CodeEditor& other);

  /// The whole text. QsciScintilla::text() copies it a byte at a time, which a long file would
  /// feel.
  QByteArray utf8() const;

  /// Scintilla counts bytes. A position out of range gives the nearest one.
  long byteAt(TextPosition position) const;
  TextPosition positionAt(long byte) const;
  TextPosition caret() const;
  void moveCaretTo(TextPosition position);

  /// The first and the last line on the screen, from 0. Some between them may be folded away.
  std::pair<int, int> linesShown() const;
  int textLeft() const;

  /// Each is one undo step. `edits` are in the order of the text.
  void apply(const QList<Replacement>& edits);
  /// Touches only the part that differs, so that the marks around it stay. The caret and the
  /// breakpoints within it keep to their code, as far as that can be told.
  void changeTextTo(const QByteArray& wanted);
  /// Of the selected lines.
  void toggleComment();

  void dim(const QList<TextRange>& ranges);
  bool isDimmed(TextPosition position) const;
  Assistant& assistant() const { return *assistant_; }

  /// Marks those that have a line. The marks move with the text until they are replaced.
  void setDiagnostics(const QList<Diagnostic>& diagnostics);
  const DiagnosticMarks& marks() const { return *marks_; }
  CostMargin& costs() const { return *costs_; }
  /// Marks the line that a warp is at, and brings it into view. 0 marks none.
  void markStep(int line);
  int stepLine() const;
  /// Conditions by line. The marks move with the text.
  void setBreakpoints(const QMap<int, QString>& conditions);
  QMap<int, QString> breakpoints() const;

  /// If set, it is asked what the pointer rests on, and may answer later or never.
  std::function<void(TextPosition, const std::function<void(const QString&)>&)> askForValue;

  /// While presenting, shrinks the type until the lines fit beside the margins.
  void fitToProjector();

 signals:
  void pasteRefused(const QString& reason);
  /// By Ctrl and a click, which has put the caret there.
  void definitionWanted();
  /// An edit has rewritten the lines that they were on.
  void breakpointsMoved();

 protected:
  QByteArray fromMimeData(const QMimeData* source, bool& rectangular) const override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void applyLook() final;
  bool event(QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void revealStep();
  void replaceBytes(long start, long end, const QByteArray& bytes);
  void fitMargin();
  void showHelp(const QHelpEvent& help);

  void colourVisibleDirectives();

  CudaLexer* lexer_;
  std::unique_ptr<DiagnosticMarks> marks_;
  std::unique_ptr<CostMargin> costs_;
  /// A child of this.
  Assistant* assistant_;
  /// By the handles of their marks.
  std::shared_ptr<QMap<int, QString>> conditions_ = std::make_shared<QMap<int, QString>>();
  BracketCloser closer_{*this};
  /// Rises whenever the pointer moves on, and an answer to askForValue is then too late.
  int pointerMoves_ = 0;
};

}  // namespace kernelpad::ui
