#pragma once

#include <QLineEdit>
#include <QPointer>

#include "ui/editor/document_editor.h"
#include "ui/kit/plain_label.h"
#include "ui/state/breakpoints.h"

namespace kernelpad::ui {

/// Edits the condition of one breakpoint, under the code.
class BreakpointBar : public QWidget {
 public:
  /// They must outlive it.
  explicit BreakpointBar(Breakpoints& breakpoints);

  /// Return sets the breakpoint, if the line has none yet.
  void open(DocumentEditor& editor, int line);

 protected:
  bool event(QEvent* event) override;

 private:
  void accept();
  void leave();

  Breakpoints& breakpoints_;
  QPointer<DocumentEditor> editor_;
  int line_ = 0;
  PlainLabel* label_ = new PlainLabel;
  QLineEdit* condition_ = new QLineEdit;
  PlainLabel* error_ = paragraph(Colour::Bad, TextSize::Small);
};

}  // namespace kernelpad::ui
