#include "ui/panes/variables/value_grid.h"

#include <QKeyEvent>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

#include "ui/kit/colour_scales.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

ValueGrid::ValueGrid() {
  setAccessibleName("Elements of the variable");
  setFrameShape(NoFrame);
  setFont(textFont(TextSize::Small));
  setMinimumHeight(4 * kGrid);
}

void ValueGrid::present(Contents contents) {
  constexpr int kMostCharacters = 32;
  const bool isNew = contents.subject != contents_.subject;
  if (!isNew && contents.texts == contents_.texts && contents.states == contents_.states &&
      contents.outlined == contents_.outlined)
    return;
  if (isNew || chosen_ >= contents.texts.size()) chosen_ = -1;
  contents_ = std::move(contents);
  scale_ = ValueScale(contents_.texts);
  QString widest = "00";
  for (const QString& text : std::as_const(contents_.texts)) {
    if (text.size() <= widest.size()) continue;
    if (const QString brief = withFewerDigits(text, 4); brief.size() > widest.size())
      widest = brief;
  }
  // It never narrows for one subject, so that cells keep their places from step to step.
  textWidth_ = std::max(isNew ? 0 : textWidth_,
                        fontMetrics().horizontalAdvance(widest.left(kMostCharacters)));
  layOut();
  if (isNew) {
    horizontalScrollBar()->setValue(0);
    verticalScrollBar()->setValue(0);
  }
  revealOutlined();
}

void ValueGrid::setFitted(bool fitted) {
  fitted_ = fitted;
  layOut();
}

QString ValueGrid::labelOfRow(qint64 row) const {
  if (contents_.extents.size() > 1)
    return subscriptsOf(row, contents_.extents.first(contents_.extents.size() - 1));
  const QString first = QString::number(row * columns_);
  return contents_.rowWord.isEmpty() ? '[' + first + ']' : contents_.rowWord + ' ' + first;
}

void ValueGrid::layOut() {
  const qint64 count = contents_.texts.size();
  if (count == 0) return;
  const bool isFlat = contents_.extents.size() == 1;
  const int line = fontMetrics().height() + 2;
  columns_ = isFlat ? 1 : contents_.extents.last();
  corner_ = {fontMetrics().horizontalAdvance(labelOfRow((count - 1) / columns_)) + 2 * kGrid, line};
  const QSize room = maximumViewportSize() - QSize(corner_.x() + 2 * kGrid, corner_.y() + 2);
  cell_ = QSizeF(textWidth_ + kGrid, line);
  if (isFlat) {
    const auto fitting = static_cast<quint64>(std::max(1.0, room.width() / cell_.width()));
    columns_ = std::min<qint64>(
        count, fitted_
                   ? kLanesInWarp
                   : std::min<qint64>(kLanesInWarp, static_cast<qint64>(std::bit_floor(fitting))));
  }
  rows_ = (count + columns_ - 1) / columns_;
  const double fairWidth = std::max(1, room.width()) / static_cast<double>(columns_);
  cell_.setWidth(fitted_ ? std::min(fairWidth, 2 * cell_.width())
                         : std::clamp(fairWidth, cell_.width(), 2 * cell_.width()));
  if (fitted_)
    cell_.setHeight(
        std::min(cell_.height(), std::max(1, room.height()) / static_cast<double>(rows_)));
  const QSize all(qRound(cell_.width() * static_cast<double>(columns_)),
                  qRound(cell_.height() * static_cast<double>(rows_)));
  for (const auto& [bar, needed, has, step] :
       {std::tuple{horizontalScrollBar(), all.width(), viewport()->width() - corner_.x(),
                   textWidth_},
        {verticalScrollBar(), all.height(), viewport()->height() - corner_.y(), line}}) {
    bar->setMaximum(fitted_ ? 0 : std::max(0, needed - has));
    bar->setPageStep(has);
    bar->setSingleStep(step);
  }
  viewport()->update();
}

void ValueGrid::resizeEvent(QResizeEvent* /*event*/) {
  layOut();
  revealOutlined();
}

QRect ValueGrid::placeOf(qint64 index) const {
  const auto at = [this](qint64 column, qint64 row) {
    return corner_ +
           QPoint(
               qRound(cell_.width() * static_cast<double>(column)) - horizontalScrollBar()->value(),
               qRound(cell_.height() * static_cast<double>(row)) - verticalScrollBar()->value());
  };
  return {at(index % columns_, index / columns_),
          at(index % columns_ + 1, index / columns_ + 1) - QPoint(1, 1)};
}

qint64 ValueGrid::indexAt(QPoint point) const {
  if (point.x() < corner_.x() || point.y() < corner_.y()) return -1;
  const QPoint within = point - placeOf(0).topLeft();
  const auto column = static_cast<qint64>(within.x() / cell_.width());
  const qint64 index = static_cast<qint64>(within.y() / cell_.height()) * columns_ + column;
  return column < columns_ && index < contents_.texts.size() ? index : -1;
}

void ValueGrid::reveal(qint64 index) {
  const QRect place = placeOf(index);
  const auto scroll = [](QScrollBar* bar, int before, int after) {
    bar->setValue(bar->value() + (before < 0 ? before : std::max(0, after)));
  };
  scroll(horizontalScrollBar(), place.left() - corner_.x(),
         place.right() + 1 - viewport()->width());
  scroll(verticalScrollBar(), place.top() - corner_.y(), place.bottom() + 1 - viewport()->height());
}

bool ValueGrid::showsAnOutline() const {
  const QRect cells(corner_, viewport()->rect().bottomRight());
  return std::ranges::any_of(contents_.outlined,
                             [&](qint64 index) { return cells.contains(placeOf(index)); });
}

void ValueGrid::revealOutlined() {
  if (chosen_ >= 0 || contents_.outlined.isEmpty() || showsAnOutline()) return;
  // The last comes first, so that as many as fit follow the first.
  const auto [first, last] = std::ranges::minmax(contents_.outlined);
  reveal(last);
  reveal(first);
}

void ValueGrid::choose(qint64 index) {
  chosen_ = index;
  if (index >= 0) reveal(index);
  viewport()->update();
}

void ValueGrid::paintCell(QPainter& painter, qint64 index) const {
  const QRect place = cell_.height() > 6 && cell_.width() > 6
                          ? placeOf(index).adjusted(0, 0, -1, -1)
                          : placeOf(index);
  if (contents_.states[index] != ValueState::Known) {
    paintAbsence(painter, place, contents_.states[index]);
    return;
  }
  const QString& value = contents_.texts[index];
  const QString text = place.height() >= fontMetrics().height()
                           ? fittedValue(fontMetrics(), value, place.width() - 4)
                           : QString();
  QColor fill = scale_.colourOf(value);
  // Behind a number it is only a tint, so that the number stays easy to read.
  if (fill.isValid() && !text.isEmpty()) fill.setAlphaF(0.25F);
  painter.fillRect(place, fill.isValid() ? fill : colour(Colour::Hover));
  painter.setPen(colour(Colour::Text));
  painter.drawText(place.adjusted(0, 0, -2, 0), Qt::AlignRight | Qt::AlignVCenter, text);
}

void ValueGrid::paintLabels(QPainter& painter) const {
  painter.setPen(colour(Colour::Muted));
  const int line = fontMetrics().height();
  const bool isFlat = contents_.extents.size() == 1;
  const auto every = [](double needed, double size) {
    return static_cast<qint64>(std::bit_ceil(static_cast<quint64>(std::ceil(needed / size))));
  };
  const int widest = fontMetrics().horizontalAdvance(QString("[%1]").arg(columns_ - 1));
  for (qint64 column = 0; column < columns_; column += every(widest, cell_.width())) {
    const QRect cell = placeOf(column);
    if (cell.left() >= corner_.x() && cell.left() < viewport()->width())
      painter.drawText(QRect(cell.left(), 0, cell.width() - 3, corner_.y()),
                       Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                       QString(isFlat ? "+%1" : "[%1]").arg(column));
  }
  for (qint64 row = 0; row < rows_; row += every(line, cell_.height())) {
    const int top = placeOf(row * columns_).top();
    if (top >= corner_.y() && top < viewport()->height())
      painter.drawText(QRect(0, top, corner_.x() - kGrid / 2, line),
                       Qt::AlignRight | Qt::AlignVCenter, labelOfRow(row));
  }
}

void ValueGrid::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colour(Colour::Surface));
  if (contents_.texts.isEmpty()) return;
  painter.setFont(font());
  paintLabels(painter);
  const QRect cells(corner_, viewport()->rect().bottomRight());
  painter.setClipRect(cells);
  for (qint64 index = 0; index < contents_.texts.size(); ++index)
    if (placeOf(index).intersects(cells)) paintCell(painter, index);
  painter.setPen(colour(Colour::Bad));
  for (const qint64 index : std::as_const(contents_.outlined))
    painter.drawRect(placeOf(index).adjusted(0, 0, -2, -2));
  painter.setPen(QPen(colour(Colour::Text), 2));
  if (chosen_ >= 0) painter.drawRect(placeOf(chosen_).adjusted(1, 1, -1, -1));
}

void ValueGrid::mousePressEvent(QMouseEvent* event) {
  if (indexAt(event->pos()) < 0) return;
  choose(indexAt(event->pos()));
  onChosen();
}

void ValueGrid::mouseDoubleClickEvent(QMouseEvent* event) {
  if (chosen_ >= 0 && indexAt(event->pos()) == chosen_) onActivated();
}

void ValueGrid::keyPressEvent(QKeyEvent* event) {
  const QHash<int, qint64> moves = {
      {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, -columns_}, {Qt::Key_Down, columns_}};
  if (moves.contains(event->key()) && !contents_.texts.isEmpty()) {
    const qint64 next = chosen_ < 0 ? 0 : chosen_ + moves[event->key()];
    if (next >= 0 && next < contents_.texts.size()) choose(next);
    onChosen();
  } else if ((event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) && chosen_ >= 0) {
    onActivated();
  } else {
    QAbstractScrollArea::keyPressEvent(event);
  }
}

bool ValueGrid::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const qint64 index = indexAt(help->pos());
  QToolTip::showText(help->globalPos(), index < 0 ? QString() : plainToolTip(describe(index)),
                     this);
  return true;
}

}  // namespace kernelpad::ui
