#include "ui/panes/buffers/buffer_view.h"

#include <QApplication>
#include <QMouseEvent>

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
  QString member;
  qint64 index = query.channel.value_or(-1);
  for (const Member& each : buffer.members) {
    if (index >= 0 && index < each.scalars()) member = each.nameOfScalar(index);
    index -= each.scalars();
  }
  return BufferCheck{buffer.name,
                     buffer.dimensions.first(buffer.dimensions.size() - (pixels ? 1 : 0))}
      .memberName(point, member);
}

void BufferView::present(const BufferSubject& subject) {
  const BufferSubject before = std::exchange(subject_, subject);
  const BufferRegion& region = subject.query.region;
  if (before.query.region.rows != region.rows || before.query.region.columns != region.columns) {
    marker_.reset();
    resetZoom();
  }
  if (before.query != subject.query) clear();
  refresh();
}

bool BufferView::steerMarker(const QKeyEvent& key, Place start, Place leap) {
  const BufferRegion& whole = subject_.query.region;
  const Place step = key.modifiers().testFlag(Qt::ShiftModifier) ? leap : Place{1, 1};
  const QHash<int, Place> moves = {{Qt::Key_Left, {0, -step.column}},
                                   {Qt::Key_Right, {0, step.column}},
                                   {Qt::Key_Up, {-step.row, 0}},
                                   {Qt::Key_Down, {step.row, 0}},
                                   {Qt::Key_PageUp, {-leap.row, 0}},
                                   {Qt::Key_PageDown, {leap.row, 0}},
                                   {Qt::Key_Home, {-whole.rows, -whole.columns}},
                                   {Qt::Key_End, {whole.rows, whole.columns}},
                                   {Qt::Key_Return, {}},
                                   {Qt::Key_Enter, {}}};
  if (!moves.contains(key.key()) || whole.rows < 1 || whole.columns < 1) return false;
  const Place from = marker_.value_or(start);
  Place to{std::clamp<qint64>(from.row + moves[key.key()].row, 0, whole.rows - 1),
           std::clamp<qint64>(from.column + moves[key.key()].column, 0, whole.columns - 1)};
  // A flat buffer's last row may be short.
  const qint64 rowStart = subject_.about({}, to.row, 0, 1, 1).region.first;
  to.column = std::min(to.column, subject_.points() - 1 - rowStart);
  marker_ = to;
  emit pointedAt(rowStart + to.column);
  if (key.key() == Qt::Key_Return || key.key() == Qt::Key_Enter) emit clicked();
  return true;
}

bool BufferView::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::MouseButtonPress && event->type() != QEvent::MouseButtonRelease)
    return false;
  if (std::exchange(marker_, std::nullopt)) update();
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
