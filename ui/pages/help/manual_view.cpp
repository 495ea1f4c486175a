#include "ui/pages/help/manual_view.h"

#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QSvgRenderer>
#include <QTextBlock>
#include <QTextTable>

#include "ui/kit/theme.h"
#include "ui/pages/help/manual.h"

namespace kernelpad::ui {
namespace {

/// Longer lines are hard to read.
constexpr int kWidestPage = 112 * kGrid;

void restyle(const QTextBlock& block, const QTextLayout::FormatRange& range) {
  QTextCursor cursor(block);
  cursor.setPosition(block.position() + range.start);
  cursor.setPosition(cursor.position() + range.length, QTextCursor::KeepAnchor);
  cursor.setCharFormat(range.format);
}

bool isCodeLine(const QTextBlock& block) {
  return block.isValid() && block.blockFormat().hasProperty(QTextFormat::BlockCodeFence);
}

void decorateBlock(const QTextBlock& block) {
  QTextCursor cursor(block);
  QTextBlockFormat format = block.blockFormat();
  const bool code = isCodeLine(block);
  if (code) {
    format.setBackground(colour(Colour::Window));
    format.setTextIndent(kGrid);
    format.setNonBreakableLines(false);
    format.setBottomMargin(isCodeLine(block.next()) ? 0 : 2 * kGrid);
  }
  if (cursor.currentTable() != nullptr) format.setBottomMargin(0);
  if (code || block.text().contains(QChar::ObjectReplacementCharacter))
    format.setLineHeight(0, QTextBlockFormat::SingleHeight);
  cursor.setBlockFormat(format);
  for (QTextLayout::FormatRange range : block.textFormats()) {
    if (!code && !range.format.isAnchor()) continue;
    range.format.setForeground(colour(code ? Colour::Text : Colour::Accent));
    range.format.setFontUnderline(!code);
    restyle(block, range);
  }
}

void decorateTable(QTextTable& table) {
  QTextTableFormat format = table.format();
  format.setBorder(1);
  format.setBorderBrush(colour(Colour::Separator));
  format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
  format.setBorderCollapse(true);
  format.setCellSpacing(0);
  format.setCellPadding(0.75 * kGrid);
  format.setBottomMargin(2 * kGrid);
  table.setFormat(format);
  for (int column = 0; column < table.columns(); ++column) {
    QTextCharFormat heading = table.cellAt(0, column).format();
    heading.setBackground(colour(Colour::Window));
    table.cellAt(0, column).setFormat(heading);
  }
}

/// At most `width` wide, and sharp at this ratio of pixels.
QImage fittedImage(const QString& path, int width, double ratio) {
  QImage image;
  if (path.endsWith(".svg")) {
    QSvgRenderer drawing(path);
    const QSize size = drawing.defaultSize();
    image = QImage(size.scaled(std::min(width, size.width()), INT_MAX, Qt::KeepAspectRatio) * ratio,
                   QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    drawing.render(&painter);
  } else if (image.load(path)) {
    image = image.scaledToWidth(qRound(std::min(width, image.width()) * ratio),
                                Qt::SmoothTransformation);
  }
  image.setDevicePixelRatio(ratio);
  return image;
}

}  // namespace

ManualView::ManualView() : ExplanationView("Manual") {
  document()->setDocumentMargin(3 * kGrid);
  document()->setUndoRedoEnabled(false);
  // Otherwise its coming and going would change the width that the images were fitted to.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setLineWrapMode(FixedPixelWidth);
  connect(&Theme::instance(), &Theme::changed, this, &ManualView::decorate);
}

void ManualView::showPage(const QString& page, const QString& markdown) {
  page_ = page;
  present(markdown);
  decorate();
  moveCursor(QTextCursor::Start);
  verticalScrollBar()->setValue(0);
}

bool ManualView::scrollToHeading(const QString& anchor) {
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0 || manual::anchorOf(block.text()) != anchor)
      continue;
    setTextCursor(QTextCursor(block));
    const double top = document()->documentLayout()->blockBoundingRect(block).top();
    verticalScrollBar()->setValue(qRound(top) - 2 * kGrid);
    return true;
  }
  return false;
}

void ManualView::decorate() {
  QTextCursor edit(document());
  edit.beginEditBlock();
  // Within a table, Markdown wants a backslash before a bar, and Qt leaves it in code.
  for (QTextCursor bar; !(bar = document()->find("\\|", bar)).isNull();) bar.insertText("|");
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next())
    decorateBlock(block);
  for (QTextFrame* frame : document()->rootFrame()->childFrames()) {
    if (auto* table = qobject_cast<QTextTable*>(frame)) decorateTable(*table);
  }
  edit.endEditBlock();
  fitImages();
}

void ManualView::fitImages() {
  const int width = std::max(kGrid, lineWrapColumnOrWidth() - 6 * kGrid);
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    for (const QTextLayout::FormatRange& range : block.textFormats()) {
      if (!range.format.isImageFormat()) continue;
      QTextImageFormat format = range.format.toImageFormat();
      const QString path = ":/manual/" + QUrl(page_).resolved(format.name()).path();
      const QImage image = fittedImage(path, width, devicePixelRatio());
      document()->addResource(QTextDocument::ImageResource, format.name(), image);
      format.setWidth(image.deviceIndependentSize().width());
      format.setHeight(image.deviceIndependentSize().height());
      restyle(block, {range.start, range.length, format});
    }
  }
  // Asking for the size lays out the whole page, so that any part of it can be scrolled to.
  document()->documentLayout()->documentSize();
}

bool ManualView::event(QEvent* event) {
  // The Edit menu has these keys too, for the editor.
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::SelectAll)) event->accept();
  }
  return ExplanationView::event(event);
}

void ManualView::resizeEvent(QResizeEvent* event) {
  ExplanationView::resizeEvent(event);
  const int width = std::min(viewport()->width(), kWidestPage);
  if (width == lineWrapColumnOrWidth()) return;
  setLineWrapColumnOrWidth(width);
  fitImages();
}

}  // namespace kernelpad::ui
