#include "ui/panes/output/output_pane.h"

#include <QTimer>

#include "ui/kit/registry.h"

namespace kernelpad::ui {

OutputPane::OutputPane(Context& context)
    : workbench_(context.get<Workbench>()),
      result_(context.get<ShownResult>()),
      placeholder_(new Placeholder),
      view_(new QPlainTextEdit),
      filler_(new QTimer(this)) {
  addWidget(placeholder_);
  addWidget(view_);
  view_->setAccessibleName("Output");
  view_->setReadOnly(true);
  view_->setUndoRedoEnabled(false);
  view_->setFrameShape(QFrame::NoFrame);
  view_->setFont(codeFont());
  view_->document()->setDocumentMargin(kGrid);
  filler_->setSingleShot(true);
  connect(filler_, &QTimer::timeout, this, &OutputPane::showMore);
  connect(&result_, &ShownResult::variantChanged, this, &OutputPane::refresh);
}

void OutputPane::refresh() {
  const VariantResult* variant = result_.variant();
  placeholder_->present(variant != nullptr ? "The kernels printed nothing."
                                           : "What a kernel prints with printf appears here.");
  const QString output = variant != nullptr ? variant->output : QString();
  if (output == output_) return;
  output_ = output;
  const qsizetype lines = output.count('\n') + (output.endsWith('\n') ? 0 : 1);
  setWindowTitle(output.isEmpty() ? "Output" : QString("Output (%1)").arg(lines));
  workbench_.setFilled("Output", !output.isEmpty());
  shown_ = 0;
  view_->clear();
  setCurrentIndex(output.isEmpty() ? 0 : 1);
  showMore();
}

void OutputPane::showMore() {
  constexpr qsizetype kPieceCharacters = 4096;
  // Whole lines where there are any. One without end is broken, as laying it out would take
  // seconds.
  const qsizetype lineEnd = QStringView(output_).mid(shown_, kPieceCharacters).lastIndexOf('\n');
  const QString piece = output_.mid(shown_, lineEnd >= 0 ? lineEnd + 1 : kPieceCharacters);
  shown_ += piece.size();
  const bool more = shown_ < output_.size();
  QTextCursor end(view_->document());
  end.movePosition(QTextCursor::End);
  end.insertText(lineEnd < 0 && more ? piece + '\n' : piece);
  if (shown_ == piece.size()) view_->moveCursor(QTextCursor::Start);
  if (more) filler_->start();
}

const Registration<OutputPane> kOutputPane(PaneInfo{
    .title = "&Output", .order = 20, .key = "Alt+2", .closedWhileEmpty = true});

}  // namespace kernelpad::ui
