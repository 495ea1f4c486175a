#include "ui/editor/breakpoint_bar.h"

#include <QKeyEvent>

#include "core/source/watch_expression.h"
#include "ui/kit/controls.h"

namespace kernelpad::ui {

BreakpointBar::BreakpointBar(Breakpoints& breakpoints) : breakpoints_(breakpoints) {
  auto* field = new QWidget;
  addWidgets(*addRow(*field, {}, kGrid),
             {label_, named("Condition of the breakpoint", condition_)});
  addWidgets(*addColumn(*this, {kGrid, kGrid / 2, kGrid, kGrid / 2}),
             {field, named("Mistake in the condition", error_)});
  condition_->setPlaceholderText("row == 3 && col == 0, or nothing to stop always");
  connect(condition_, &QLineEdit::returnPressed, this, &BreakpointBar::accept);
  connect(condition_, &QLineEdit::textEdited, error_, &QWidget::hide);
  hide();
}

void BreakpointBar::open(DocumentEditor& editor, int line) {
  editor_ = &editor;
  line_ = line;
  // The line's number would no longer hold.
  connect(&editor, &QsciScintilla::linesChanged, this, &QWidget::hide, Qt::UniqueConnection);
  label_->setText(QString("Stop at line %1 if").arg(line));
  condition_->setText(breakpoints_.of(editor.shown()).value(line));
  condition_->selectAll();
  error_->hide();
  show();
  condition_->setFocus();
}

void BreakpointBar::accept() {
  const QString text = condition_->text().trimmed();
  if (const Result<WatchExpression> parsed = parseWatchExpression(text);
      !parsed && !text.isEmpty()) {
    error_->present(parsed.error().message);
    return;
  }
  if (editor_) {
    Breakpoints::Lines lines = breakpoints_.of(editor_->shown());
    lines[line_] = text;
    breakpoints_.set(editor_->shown(), lines);
  }
  leave();
}

void BreakpointBar::leave() {
  if (editor_) editor_->setFocus();
  hide();
}

bool BreakpointBar::event(QEvent* event) {
  // Escape closes the bar before it stops a run.
  const bool isKey = event->type() == QEvent::ShortcutOverride || event->type() == QEvent::KeyPress;
  if (!isKey || static_cast<QKeyEvent*>(event)->key() != Qt::Key_Escape)
    return QWidget::event(event);
  event->accept();
  if (event->type() == QEvent::KeyPress) leave();
  return true;
}

}  // namespace kernelpad::ui
