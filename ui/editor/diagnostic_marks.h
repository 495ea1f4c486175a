#pragma once

#include "core/model/diagnostic.h"
#include "ui/kit/theme.h"

class QPainter;

namespace kernelpad::ui {

class CodeEditor;

/// An editor's underlines, margin symbols, and the message beside each line. The messages are
/// painted after the line's end, because an annotation below it would make the text jump as one
/// types.
class DiagnosticMarks {
 public:
  explicit DiagnosticMarks(CodeEditor& editor) : editor_(editor) {}

  void applyTheme();
  void replace(const QList<Diagnostic>& diagnostics);
  /// For an editor that shows the same text, whose marks it has already.
  void shareWith(const DiagnosticMarks& other) { lines_ = other.lines_; }
  void paintMessages(QPainter& painter) const;

  /// With their hints, the gravest first. `line` is from 1.
  QStringList messagesOn(int line) const;
  /// The Scintilla indicator that underlines this severity.
  static int indicatorOf(Diagnostic::Severity severity);

 private:
  struct MarkedLine {
    /// Scintilla keeps it with its line through edits.
    int markerHandle = 0;
    QList<Diagnostic> diagnostics;
  };

  void underline(const Diagnostic& diagnostic);

  CodeEditor& editor_;
  std::shared_ptr<QList<MarkedLine>> lines_ = std::make_shared<QList<MarkedLine>>();
};

}  // namespace kernelpad::ui
