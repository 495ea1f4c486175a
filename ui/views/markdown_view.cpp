#include "ui/views/markdown_view.h"

#include <QScrollBar>
#include <QTextBlock>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

void styleMarkdown(QTextDocument& document) {
  for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
    QTextCursor cursor(block);
    QTextBlockFormat spacing = block.blockFormat();
    const int level = spacing.headingLevel();
    spacing.setLineHeight(120, QTextBlockFormat::ProportionalHeight);
    spacing.setTopMargin(level > 1 ? 2 * kGrid : 0);
    spacing.setBottomMargin(block.textList() != nullptr ? kGrid / 2 : kGrid);
    cursor.setBlockFormat(spacing);
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      QTextCharFormat format = range.format;
      if (format.fontFixedPitch() || format.fontFamilies().toStringList().contains("monospace")) {
        format.setFont(codeFont());
        format.setForeground(colour(Colour::Builtin));
      }
      if (level > 0) format.setProperty(QTextFormat::FontSizeAdjustment, level == 1 ? 2 : 1);
      cursor.setPosition(block.position() + range.start);
      cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
      cursor.setCharFormat(format);
    }
  }
}

}  // namespace

MarkdownView::MarkdownView(const QString& accessibleName) {
  setAccessibleName(accessibleName);
  setFrameShape(QFrame::NoFrame);
  setOpenLinks(false);
  document()->setDocumentMargin(2 * kGrid);
  document()->setIndentWidth(2.5 * kGrid);
  connect(&Theme::instance(), &Theme::changed, this, [this] {
    if (!markdown_.isEmpty()) layOut();
  });
}

void MarkdownView::present(const QString& markdown) {
  if (std::exchange(markdown_, markdown) != markdown) layOut();
}

void MarkdownView::presentPlain(const QString& text) {
  markdown_.clear();
  setCurrentCharFormat({});
  setPlainText(text);
}

void MarkdownView::layOut() {
  const int scrolled = verticalScrollBar()->value();
  // Otherwise each change of a format would lay the text out again.
  document()->setLayoutEnabled(false);
  fill(markdown_);
  document()->setLayoutEnabled(true);
  moveCursor(QTextCursor::Start);
  // Asking for the size finishes the layout, which the scroll bar's range waits for.
  verticalScrollBar()->setMaximum(
      std::max(0, qRound(document()->size().height()) - viewport()->height()));
  verticalScrollBar()->setValue(scrolled);
}

void MarkdownView::fill(const QString& markdown) {
  document()->setMarkdown(markdown,
                          QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) |
                              QTextDocument::MarkdownNoHTML);
  styleMarkdown(*document());
}

}  // namespace kernelpad::ui
