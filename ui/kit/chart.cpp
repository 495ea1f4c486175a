#include "ui/kit/chart.h"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>
#include <numbers>

#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

using Style = Series::Style;

/// Each series has a shape as well as a colour.
void paintMarker(QPainter& painter, QPointF centre, qsizetype number, double radius) {
  constexpr std::array kCorners{24, 4, 3, 4};
  const int corners = kCorners[static_cast<size_t>(number) % kCorners.size()];
  QPolygonF shape;
  for (int corner = 0; corner < corners; ++corner) {
    const double angle = 2 * std::numbers::pi * (corner + (number % 4 == 1 ? 0.5 : 0)) / corners;
    shape << centre +
                 QPointF(std::sin(angle), -std::cos(angle)) * radius * (corners < 5 ? 1.25 : 1);
  }
  painter.drawPolygon(shape);
}

bool hasDots(const Series& series) {
  return series.style == Style::Dots || series.style == Style::LineWithDots;
}

}  // namespace

Chart::Chart(const QString& accessibleName) {
  setAccessibleName(accessibleName);
  offerAsPicture(*this);
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setMinimumSize(20 * kGrid, 10 * kGrid);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::present(const ChartAxis& x, const ChartAxis& y, const QList<Series>& series) {
  x_ = x;
  y_ = y;
  series_ = series;
  pointed_.reset();
  constexpr double kNone = std::numeric_limits<double>::infinity();
  QPointF low(kNone, kNone);
  QPointF high = -low;
  for (const Series& each : series) {
    for (qsizetype at = 0; at < each.points.size() && each.style != Style::Stripes; ++at) {
      const QPointF point = each.points[at];
      if (std::isnan(point.y())) continue;
      low = {std::min(low.x(), point.x()), std::min(low.y(), point.y())};
      high = {std::max(high.x(), point.x()), std::max(high.y(), each.tops.value(at, point.y()))};
    }
  }
  across_ = {x, low.x(), high.x()};
  up_ = {y, low.y(), high.y()};
  layOut();
  update();
}

void Chart::layOut() {
  const int line = fontMetrics().height();
  plot_ = rect().adjusted(0, line + 3 * kGrid / 2, -2 * kGrid,
                          -(x_.title.isEmpty() ? 1 : 2) * line - kGrid);
  int widest = 0;
  for (const double tick : up_.ticks(qRound(plot_.height() / line / 2)))
    widest = std::max(widest, fontMetrics().horizontalAdvance(y_.textOf(tick)));
  plot_.setLeft(widest + 3 * kGrid / 2.0);
}

void Chart::resizeEvent(QResizeEvent* /*event*/) { layOut(); }

QPointF Chart::placeOf(QPointF point) const {
  return {plot_.left() + plot_.width() * across_.shareOf(point.x()),
          plot_.bottom() - plot_.height() * up_.shareOf(point.y())};
}

double Chart::shareAt(QPointF position) const {
  return (position.x() - plot_.left()) / plot_.width();
}

void Chart::paintAxes(QPainter& painter) const {
  const int line = fontMetrics().height();
  painter.setPen(colour(Colour::Muted));
  for (const double tick : up_.ticks(qRound(plot_.height() / line / 2))) {
    const double y = plot_.bottom() - plot_.height() * up_.shareOf(tick);
    painter.fillRect(QRectF(plot_.left(), y, plot_.width(), 1), colour(Colour::Separator));
    painter.drawText(QRectF(0, y - line, plot_.left() - kGrid / 2.0, 2 * line),
                     Qt::AlignRight | Qt::AlignVCenter, y_.textOf(tick));
  }
  double free = 0;
  for (const double tick : across_.ticks(qRound(plot_.width() / line / 3))) {
    const QString text = x_.textOf(tick);
    const double x = plot_.left() + plot_.width() * across_.shareOf(tick);
    const double room = fontMetrics().horizontalAdvance(text) + kGrid;
    if (x - room / 2 < free || x + room / 2 > width() + kGrid / 2.0) continue;
    free = x + room / 2;
    painter.fillRect(QRectF(x, plot_.bottom(), 1, kGrid / 2.0), colour(Colour::Separator));
    painter.drawText(QRectF(x - room / 2, plot_.bottom() + kGrid / 2.0, room, line),
                     Qt::AlignCenter, text);
  }
  painter.fillRect(QRectF(plot_.left(), plot_.bottom(), plot_.width(), 1),
                   colour(Colour::Separator));
  painter.drawText(QRectF(plot_.left(), 0, plot_.width(), height() - 2),
                   Qt::AlignHCenter | Qt::AlignBottom, x_.title);
}

void Chart::paintLegend(QPainter& painter) const {
  QRectF room(kGrid, kGrid / 2.0, width() - 2 * kGrid, fontMetrics().height());
  const auto write = [&](const QString& text, Colour meaning) {
    painter.setPen(colour(meaning));
    painter.drawText(room, Qt::AlignLeft,
                     fontMetrics().elidedText(text, Qt::ElideRight, qRound(room.width())));
    room.setLeft(room.left() + fontMetrics().horizontalAdvance(text) + 3 * kGrid / 2.0);
  };
  if (pointed_) {
    write(series_[pointed_->first].readings[pointed_->second], Colour::Text);
    return;
  }
  if (!y_.title.isEmpty()) write(y_.title, Colour::Muted);
  for (qsizetype number = 0; number < series_.size() && room.width() > 4 * kGrid; ++number) {
    const Series& series = series_[number];
    if (series.name.isEmpty()) continue;
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour(series.colour));
    const QPointF centre(room.left() + 5, room.center().y());
    hasDots(series) ? paintMarker(painter, centre, number, 3.5)
                    : painter.drawRect(QRectF(centre.x() - 5, centre.y() - 1.5, 10, 3));
    room.setLeft(room.left() + 14);
    write(series.name, Colour::Text);
  }
}

void Chart::paintSeries(QPainter& painter, qsizetype number) const {
  const Series& series = series_[number];
  QColor ink = colour(series.colour);
  if (series.style == Style::Stripes) ink.setAlphaF(0.3F);
  const double step =
      std::max(1.0, plot_.width() * (across_.shareOf(series.width) - across_.shareOf(0)));
  std::optional<QPointF> previous;
  for (qsizetype at = 0; at < series.points.size(); ++at) {
    const QPointF place = placeOf(series.points[at]);
    const std::optional<QPointF> before =
        std::exchange(previous, std::isnan(place.y()) ? std::nullopt : std::optional(place));
    if (series.style == Style::Stripes) {
      painter.fillRect(QRectF(place.x() - step / 2, plot_.top(), step, plot_.height()), ink);
    } else if (series.style == Style::Bars && series.points[at].y() > 0) {
      const double tall = std::max(2.0, plot_.bottom() - place.y());
      painter.fillRect(
          QRectF(place.x() - step / 2, plot_.bottom() - tall, step > 4 ? step - 1 : step, tall),
          ink);
    } else if (series.style != Style::Bars && previous) {
      painter.setPen(QPen(ink, 1.5));
      if (before && series.style != Style::Dots) painter.drawLine(*before, place);
      if (series.style == Style::Band)
        painter.drawLine(place + QPointF(0, 0.5),
                         placeOf({series.points[at].x(), series.tops[at]}));
      painter.setPen(Qt::NoPen);
      painter.setBrush(ink);
      if (hasDots(series))
        paintMarker(painter, place, number, pointed_ == std::pair(number, at) ? 6 : 3.5);
    }
  }
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paintAxes(painter);
  painter.setRenderHint(QPainter::Antialiasing);
  paintLegend(painter);
  painter.setClipRect(plot_.adjusted(-1, -kGrid, 1, kGrid / 2.0));
  for (qsizetype number = 0; number < series_.size(); ++number) {
    // Bars a pixel wide would blur into one another.
    painter.setRenderHint(QPainter::Antialiasing, series_[number].style < Style::Band);
    paintSeries(painter, number);
  }
}

void Chart::mousePressEvent(QMouseEvent* event) {
  drag_ = {across_, shareAt(event->position())};
  if (pointed_) emit pointChosen(pointed_->first, pointed_->second);
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
  const double share = shareAt(event->position());
  if (event->buttons().testFlag(Qt::LeftButton))
    emit rangeWanted(drag_.first.valueAt(drag_.second - share),
                     drag_.first.valueAt(drag_.second - share + 1));
  emit pointedAt(share >= 0 && share <= 1 ? std::optional(across_.valueAt(share)) : std::nullopt);
  double nearest = 4 * kGrid;
  const auto before = std::exchange(pointed_, std::nullopt);
  for (qsizetype number = 0; number < series_.size(); ++number) {
    for (qsizetype at = 0; at < series_[number].readings.size(); ++at) {
      const double distance =
          QLineF(placeOf(series_[number].points[at]), event->position()).length();
      if (distance < nearest) pointed_ = {number, at};
      nearest = std::min(nearest, distance);
    }
  }
  if (pointed_ != before) update();
}

void Chart::leaveEvent(QEvent* /*event*/) {
  pointed_.reset();
  emit pointedAt(std::nullopt);
  update();
}

void Chart::zoom(double share, double factor) {
  emit rangeWanted(across_.valueAt(share - share / factor),
                   across_.valueAt(share + (1 - share) / factor));
}

void Chart::wheelEvent(QWheelEvent* event) {
  // One that cannot zoom leaves the wheel to the pane that it lies in.
  event->setAccepted(focusPolicy() != Qt::NoFocus);
  zoom(std::clamp(shareAt(event->position()), 0.0, 1.0),
       std::pow(2, event->angleDelta().y() / 120.0));
}

void Chart::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    zoom(0.5, key == Qt::Key_Minus ? 0.5 : 2);
  } else if (key == Qt::Key_Left || key == Qt::Key_Right) {
    const double shift = key == Qt::Key_Left ? -0.25 : 0.25;
    emit rangeWanted(across_.valueAt(shift), across_.valueAt(shift + 1));
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace kernelpad::ui
