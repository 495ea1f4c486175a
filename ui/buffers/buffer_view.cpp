#include "ui/buffers/buffer_view.h"

#include <QApplication>
#include <QMouseEvent>

#include "core/report/phrases.h"

namespace kernelpad::ui {

BufferQuery BufferSubject::about(BufferQuery::Form form, qint64 row, qint64 column, qint64 rows,
                                 qint64 columns) const {
  BufferQuery part = query;
  part.form = form;
  part.region.first += row * query.region.stride + column;
  part.region.rows = rows;
  part.region.columns = columns;
  return part;
}

QString BufferSubject::nameOf(qint64 point) const {
  const bool pixels = query.region.elementsPerPoint > 1;
  return phrases::element(
      {buffer.name, buffer.dimensions.first(buffer.dimensions.size() - (pixels ? 1 : 0))}, point);
}

void BufferView::present(const BufferSubject& subject) {
  const BufferSubject before = std::exchange(subject_, subject);
  const BufferRegion& region = subject.query.region;
  if (before.query.region.rows != region.rows || before.query.region.columns != region.columns)
    resetZoom();
  if (before.query != subject.query) clear();
  refresh();
}

bool BufferView::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonRelease)
    return false;
  const auto& mouse = *static_cast<QMouseEvent*>(event);
  const QPointF moved = mouse.globalPosition() - std::exchange(pressed_, mouse.globalPosition());
  if (event->type() == QEvent::MouseButtonRelease && mouse.button() == Qt::LeftButton &&
      moved.manhattanLength() < QApplication::startDragDistance())
    emit clicked();
  return false;
}

void BufferView::ask(const BufferQuery& query,
                     const std::function<void(const BufferAnswer&)>& done) const {
  if (!subject_.buffer.name.isEmpty() && isVisible()) ask_(query, done);
}

}  // namespace kernelpad::ui
