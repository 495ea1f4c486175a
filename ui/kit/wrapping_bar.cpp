#include "ui/kit/wrapping_bar.h"

#include <QWidget>

#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

constexpr int kBarGap = kGrid / 2;

bool expands(const QLayoutItem* item) {
  return item->expandingDirections().testFlag(Qt::Horizontal);
}

}  // namespace

WrappingBar::WrappingBar(QLayout& column) : QLayout(new QWidget) {
  column.addWidget(parentWidget());
}

QLayoutItem* WrappingBar::takeAt(int index) {
  return index >= 0 && index < items_.size() ? items_.takeAt(index) : nullptr;
}

QSize WrappingBar::minimumSize() const {
  QSize largest(0, 0);
  for (const QLayoutItem* item : items_) largest = largest.expandedTo(item->minimumSize());
  return largest + QSize(2 * kGrid, 2 * kBarGap);
}

void WrappingBar::setGeometry(const QRect& rect) {
  QLayout::setGeometry(rect);
  const int room = rect.width() - 2 * kGrid;
  const auto widthOf = [room](const QLayoutItem* item) {
    return std::min(room, item->sizeHint().width());
  };
  QList<QLayoutItem*> left = items_;
  left.removeIf(std::mem_fn(&QLayoutItem::isEmpty));
  int y = kBarGap;
  while (!left.isEmpty()) {
    QList<QLayoutItem*> row;
    int spare = room + kBarGap;
    int height = 0;
    while (!left.isEmpty() && widthOf(left.first()) + kBarGap <= spare) {
      spare -= widthOf(left.first()) + kBarGap;
      height = std::max(height, left.first()->sizeHint().height());
      row.append(left.takeFirst());
    }
    const int share = spare / std::max(1, static_cast<int>(std::ranges::count_if(row, expands)));
    int x = kGrid;
    for (QLayoutItem* item : std::as_const(row)) {
      const int width = widthOf(item) + (expands(item) ? share : 0);
      item->setGeometry({x, y, width, height});
      x += width + kBarGap;
    }
    y += height + kBarGap;
  }
  parentWidget()->setFixedHeight(y);
}

}  // namespace kernelpad::ui
