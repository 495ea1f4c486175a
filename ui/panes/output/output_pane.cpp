#include "ui/panes/output/output_pane.h"

#include <QTimer>

namespace kernelpad::ui {

OutputPane::OutputPane()
    : placeholder_(new Placeholder), view_(new QPlainTextEdit), filler_(new QTimer(this)) {
  addWidget(placeholder_);
  addWidget(view_);
  view_->setAccessibleName("Output");
  view_->setReadOnly(true);
  view_->setUndoRedoEnabled(false);
  view_->setFrameShape(QFrame::NoFrame);
  view_->setFont(codeFont());
  view_->document()->setDocumentMargin(kGrid);
  connect(filler_, &QTimer::timeout, this, &OutputPane::showMore);
}

void OutputPane::present(const VariantResult* variant) {
  placeholder_->present(variant != nullptr ? "The kernels printed nothing."
                                           : "What a kernel prints with printf appears here.");
  const QString output = variant != nullptr ? variant->output : QString();
  if (output == output_) return;
  output_ = output;
  lineCount_ = output.count('\n') + (output.isEmpty() || output.endsWith('\n') ? 0 : 1);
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
  more ? filler_->start() : filler_->stop();
}

}  // namespace kernelpad::ui
