#include "ui/kit/plain_label.h"

#include <QEvent>

namespace kernelpad::ui {

PlainLabel::PlainLabel(const QString& text, Colour meaning, TextSize size, bool strong)
    : meaning_(meaning) {
  setTextFormat(Qt::PlainText);
  setText(text);
  setFont(textFont(size, strong));
  setColour(meaning);
  connect(&Theme::instance(), &Theme::changed, this, [this] { setColour(meaning_); });
}

void PlainLabel::setColour(Colour meaning) {
  meaning_ = meaning;
  if (testAttribute(Qt::WA_SetPalette) && palette().color(QPalette::WindowText) == colour(meaning))
    return;
  QPalette own;
  own.setColor(QPalette::WindowText, colour(meaning));
  own.setColor(QPalette::Text, colour(meaning));
  setPalette(own);
}

void PlainLabel::present(const QString& text) {
  setText(text);
  setHidden(text.isEmpty());
}

PlainLabel* PlainLabel::asParagraph() {
  setWordWrap(true);
  setMinimumWidth(1);
  setAlignment(Qt::AlignLeft | Qt::AlignTop);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
  return this;
}

int PlainLabel::heightForWidth(int width) const {
  constexpr qsizetype kMostWidths = 16;
  if (std::exchange(measuredText_, text()) != text() || heights_.size() > kMostWidths)
    heights_.clear();
  if (!heights_.contains(width)) heights_.insert(width, QLabel::heightForWidth(width));
  return heights_[width];
}

void PlainLabel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::FontChange) heights_.clear();
  QLabel::changeEvent(event);
}

QWidget* separator(Qt::Orientation orientation) {
  auto* line = new QWidget;
  line->setBackgroundRole(QPalette::Mid);
  line->setAutoFillBackground(true);
  if (orientation == Qt::Horizontal) line->setFixedHeight(1);
  if (orientation == Qt::Vertical) line->setFixedWidth(1);
  return line;
}

QString plainToolTip(const QString& text) {
  return text.isEmpty() ? text
                        : "<p style=\"white-space:pre-wrap\">" + text.toHtmlEscaped() + "</p>";
}

}  // namespace kernelpad::ui
