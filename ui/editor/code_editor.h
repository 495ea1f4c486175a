#pragma once

#include <Qsci/qsciscintilla.h>

#include "core/source/diagnostic.h"

namespace kernelpad::ui {

class CudaLexer;
class DiagnosticMarks;

/// A place as diagnostics count it: from 1, in lines and in characters (code points).
struct TextPosition {
  int line = 1;
  int column = 1;

  auto operator<=>(const TextPosition&) const = default;
};

class CodeEditor : public QsciScintilla {
  Q_OBJECT

 public:
  explicit CodeEditor(const QString& text);
  ~CodeEditor() override;

  /// Scintilla counts bytes. A position out of range gives the nearest one.
  long byteAt(TextPosition position) const;
  TextPosition positionAt(long byte) const;
  TextPosition caret() const;
  void moveCaretTo(TextPosition position);

  /// Marks those that have a line. The marks move with the text until they are replaced.
  void setDiagnostics(const QList<Diagnostic>& diagnostics);
  const DiagnosticMarks& marks() const { return *marks_; }

 signals:
  void pasteRefused(const QString& reason);

 protected:
  QByteArray fromMimeData(const QMimeData* source, bool& rectangular) const override;
  void paintEvent(QPaintEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  void applyTheme();
  void fitMargin();
  void colourVisibleDirectives();

  CudaLexer* lexer_;
  std::unique_ptr<DiagnosticMarks> marks_;
};

}  // namespace kernelpad::ui
