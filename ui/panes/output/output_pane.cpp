
#include <QPlainTextEdit>

#include "ui/kit/controls.h"
#include "ui/kit/delay.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

/// What the shown variant printed.
class OutputPane : public PlaceholderStack, private WindowPart {
 public:
  explicit OutputPane(Context& context) : WindowPart(context) {
    addWidget(view_);
    view_->setReadOnly(true);
    view_->setUndoRedoEnabled(false);
    view_->setFrameShape(QFrame::NoFrame);
    view_->setFont(codeFont());
    view_->document()->setDocumentMargin(kGrid);
    connect(&result_, &ShownResult::variantChanged, this, &OutputPane::refresh);
  }

 private:
  void refresh() {
    const VariantResult* variant = result_.variant();
    setPlaceholder(variant != nullptr ? "The kernels printed nothing."
                                      : "What a kernel prints with printf appears here.");
    const QString output = variant != nullptr ? variant->output : QString();
    if (output == output_) return;
    output_ = output;
    const qsizetype lines = output.count('\n') + (output.endsWith('\n') ? 0 : 1);
    setWindowTitle(output.isEmpty() ? "Output" : QString("Output (%1)").arg(lines));
    workbench_.setFilled("Output", !output.isEmpty());
    shown_ = 0;
    view_->clear();
    setEmpty(output.isEmpty());
    showMore();
  }

  void showMore() {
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
    if (more) filler_.start();
  }

  const ShownResult& result_ = context_.get<ShownResult>();
  QPlainTextEdit* view_ = named("Output", new QPlainTextEdit);
  QString output_;

  /// How much of `output_` the view has. A megabyte at once would hold up the window.
  qsizetype shown_ = 0;
  Delay filler_{0, [this] { showMore(); }};
};

const Registration<OutputPane> kOutputPane(PaneInfo{
    .title = "&Output", .order = 20, .key = "Alt+2", .closedWhileEmpty = true});

}  // namespace
}  // namespace kernelpad::ui
