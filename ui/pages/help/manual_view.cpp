#include "ui/pages/help/manual_view.h"

#include <QAbstractTextDocumentLayout>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QTextBlock>
#include <QTextTable>

#include "ui/kit/theme.h"
#include "ui/pages/help/manual.h"

namespace kernelpad::ui {
namespace {

/// Longer lines are hard to read.
constexpr int kWidestPage = 112 * kGrid;
constexpr int kPageMargin = 3 * kGrid;
constexpr int kDiagramColumns = 80;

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
    format.setLeftMargin(kGrid);
    format.setRightMargin(kGrid);
    format.setTopMargin(isCodeLine(block.previous()) ? 0 : 2 * kGrid);
    format.setNonBreakableLines(false);
    format.setBottomMargin(isCodeLine(block.next()) ? 0 : 3 * kGrid);
  }
  if (cursor.currentTable() != nullptr) format.setBottomMargin(0);
  const bool image = block.text().contains(QChar::ObjectReplacementCharacter);
  if (image) format.setBottomMargin(2 * kGrid);
  if (code || image) format.setLineHeight(0, QTextBlockFormat::SingleHeight);
  cursor.setBlockFormat(format);
  for (QTextLayout::FormatRange range : block.textFormats()) {
    if (format.headingLevel() > 0) {
      range.format.setFontWeight(QFont::Bold);  // Qt drops it after code in a heading
    } else if (code || range.format.isAnchor()) {
      range.format.setForeground(colour(code ? Colour::Text : Colour::Accent));
      range.format.setFontUnderline(!code);
    }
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

/// At most `width` wide, and sharp at this ratio of pixels. Its frame sets a screenshot apart from
/// the window around it.
QImage fittedImage(const QString& path, int width, double ratio) {
  QImage image(path);
  if (image.isNull()) return image;
  image =
      image.scaledToWidth(qRound(std::min(width, image.width()) * ratio), Qt::SmoothTransformation);
  QPainter painter(&image);
  painter.setPen(colour(Colour::Muted));
  painter.drawRect(image.rect().adjusted(0, 0, -1, -1));
  painter.end();
  image.setDevicePixelRatio(ratio);
  return image;
}

/// A diagram must not wrap, so its type shrinks with the page.
QFont diagramFont(int width) {
  QFont font = codeFont();
  const QString line(kDiagramColumns, 'x');
  while (QFontMetrics(font).horizontalAdvance(line) > width && font.pointSizeF() > 5)
    font.setPointSizeF(font.pointSizeF() - 0.5);
  return font;
}

}  // namespace

ManualView::ManualView() : MarkdownView("Manual") {
  document()->setDocumentMargin(kPageMargin);
  document()->setUndoRedoEnabled(false);
  // Otherwise its coming and going would change the width that the images were fitted to.
  setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
  setLineWrapMode(FixedPixelWidth);
  // In place of the base class's answer to a new theme, which would lose the reader's place.
  Theme::instance().disconnect(this);
  connect(&Theme::instance(), &Theme::changed, this, [this] {
    const int scrolled = verticalScrollBar()->value();
    presentPlain({});
    showPage(page_, source_);
    verticalScrollBar()->setValue(scrolled);
  });
}

void ManualView::showPage(const QString& page, const QString& markdown) {
  page_ = page;
  source_ = markdown;
  // Otherwise each change of a format would lay the page out again.
  document()->setLayoutEnabled(false);
  present(markdown);
  document()->setLayoutEnabled(true);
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
  fitToWidth();
}

void ManualView::fitToWidth() {
  const int width = std::max(kGrid, lineWrapColumnOrWidth() - 2 * kPageMargin);
  const QFont font = diagramFont(width - 2 * kGrid);
  QTextCursor edit(document());
  edit.beginEditBlock();
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    for (QTextLayout::FormatRange range : block.textFormats()) {
      if (block.blockFormat().stringProperty(QTextFormat::BlockCodeLanguage) == "text") {
        range.format.setFont(font);
        restyle(block, range);
      }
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
  edit.endEditBlock();
  // Asking for the size lays out the whole page, so that any part of it can be scrolled to.
  document()->documentLayout()->documentSize();
}

bool ManualView::event(QEvent* event) {
  // The Edit menu has these keys too, for the editor.
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::SelectAll)) event->accept();
  }
  return MarkdownView::event(event);
}

// QTextBrowser would keep Tab for its links, of which a page may have a hundred.
// NOLINTNEXTLINE(bugprone-parent-virtual-call)
bool ManualView::focusNextPrevChild(bool next) { return QWidget::focusNextPrevChild(next); }

void ManualView::keyPressEvent(QKeyEvent* event) {
  if (event->modifiers() == Qt::NoModifier &&
      (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)) {
    MarkdownView::focusNextPrevChild(event->key() == Qt::Key_Right);
    setFocus();  // it lets go after the last link
  } else {
    MarkdownView::keyPressEvent(event);
  }
}

// A block's own background would end where its text does, with no padding.
void ManualView::paintEvent(QPaintEvent* event) {
  QPainter painter(viewport());
  painter.translate(0, -verticalScrollBar()->value());
  const QAbstractTextDocumentLayout& layout = *document()->documentLayout();
  double top = 0;
  for (QTextBlock block = document()->begin(); block.isValid(); block = block.next()) {
    if (!isCodeLine(block)) continue;
    if (!isCodeLine(block.previous())) top = layout.blockBoundingRect(block).top();
    if (isCodeLine(block.next())) continue;
    painter.fillRect(QRectF(QPointF(kPageMargin, top - kGrid),
                            QPointF(lineWrapColumnOrWidth() - kPageMargin,
                                    layout.blockBoundingRect(block).bottom() + kGrid)),
                     colour(Colour::Window));
  }
  painter.end();
  MarkdownView::paintEvent(event);
}

void ManualView::resizeEvent(QResizeEvent* event) {
  MarkdownView::resizeEvent(event);
  const int width = std::min(viewport()->width(), kWidestPage);
  if (width == lineWrapColumnOrWidth()) return;
  setLineWrapColumnOrWidth(width);
  fitToWidth();
}

}  // namespace kernelpad::ui
