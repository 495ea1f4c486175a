#include "ui/kit/chart.h"

#include <QMouseEvent>

#include <cmath>

#include "ui/kit/pictures.h"

namespace kernelpad::ui {
namespace {

constexpr int kCaptionFlags = Qt::AlignCenter | Qt::TextWordWrap;
constexpr qsizetype kLongestCaption = 500;

}  // namespace

Chart::Chart(const QString& accessibleName) {
  setAccessibleName(accessibleName);
  offerAsPicture(*this);
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

void Chart::present(const ChartAxis& x, const ChartAxis& y, const QList<Series>& series) {
  presentLanes(x, {{y, series, y.title.isEmpty() ? "" : "Nothing to plot"}});
}

void Chart::presentLanes(const ChartAxis& x, const QList<ChartLane>& lanes) {
  const QSize least = minimumSizeHint();
  x_ = x;
  lanes_ = lanes.isEmpty() ? QList{ChartLane()} : lanes;
  pointed_.reset();
  crosshair_.reset();
  caption_.clear();
  plot_ = lanes_.first().plotIn(plot_.area, x);
  if (minimumSizeHint() != least) updateGeometry();
  thin();
}

void Chart::showCrosshair(double x, const QString& caption) {
  crosshair_ = x;
  caption_ = caption;
  update();
}

void Chart::thin() {
  thinned_ = lanes_;
  for (ChartLane& lane : thinned_) {
    const Plot whole = lane.plotIn(rect(), x_);
    for (Series& series : lane.series) series = thinned(series, whole);
  }
  update();
}

QPointF Chart::markedPlace(const Plot& plot) const {
  return plot.placeOf(pointed_ ? series()[pointed_->first].points[pointed_->second]
                               : QPointF(*crosshair_, 0));
}

QRect Chart::captionBox(const Plot& plot) const {
  if (!pointed_ && !crosshair_) return {};
  QRect box = fontMetrics().boundingRect(rect().adjusted(kGrid, 0, -kGrid, 0), kCaptionFlags,
                                         caption_.left(kLongestCaption));
  box.adjust(-kGrid, -2, kGrid, 3);
  const int left = qRound(markedPlace(plot).x()) - box.width() / 2;
  box.moveTo(std::max(0, std::min(left, width() - box.width())),
             visibleRegion().boundingRect().top());
  return box;
}

void Chart::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  plot_ = paintLanes(painter, size(), x_, thinned_, std::bind_front(&Chart::captionBox, this));
  if (!pointed_ && !crosshair_) return;
  const QPointF place = markedPlace(plot_);
  painter.setPen(QPen(colour(Colour::Text), 1.5));
  painter.setBrush(Qt::NoBrush);
  painter.setRenderHint(QPainter::Antialiasing);
  if (pointed_) painter.drawEllipse(place, 7, 7);
  if (crosshair_) painter.fillRect(qRound(place.x()), 0, 1, height(), colour(Colour::Muted));
  const QRect box = captionBox(plot_);
  painter.fillRect(box, colour(Colour::Selection));
  painter.drawText(box, kCaptionFlags, caption_.left(kLongestCaption));
}

double Chart::shareAt(QPointF position) const {
  return (position.x() - plot_.area.left()) / std::max(1.0, plot_.area.width());
}

void Chart::pointAt(std::optional<Point> point) {
  if (std::exchange(pointed_, point) == point) return;
  caption_ = point ? series()[point->first].readings[point->second] : QString();
  update();
}

void Chart::mousePressEvent(QMouseEvent* event) {
  drag_ = {plot_.across, shareAt(event->position())};
  if (pointed_) emit pointChosen(pointed_->first, pointed_->second);
}

void Chart::mouseMoveEvent(QMouseEvent* event) {
  const double share = shareAt(event->position());
  if (event->buttons().testFlag(Qt::LeftButton))
    emit rangeWanted(drag_.first.valueAt(drag_.second - share),
                     drag_.first.valueAt(drag_.second - share + 1));
  emit pointedAt(share >= 0 && share <= 1 ? std::optional(plot_.across.valueAt(share))
                                          : std::nullopt);
  double least = 4 * kGrid;
  std::optional<Point> nearest;
  for (qsizetype number = 0; number < series().size(); ++number) {
    const Series& each = series()[number];
    for (qsizetype at = 0; at < std::min(each.readings.size(), each.points.size()); ++at) {
      const double distance = QLineF(plot_.placeOf(each.points[at]), event->position()).length();
      if (distance < least) nearest = {number, at};
      least = std::min(least, distance);
    }
  }
  pointAt(nearest);
}

void Chart::leaveEvent(QEvent* /*event*/) {
  pointAt(std::nullopt);
  emit pointedAt(std::nullopt);
}

void Chart::zoom(double share, double factor) {
  emit rangeWanted(plot_.across.valueAt(share - share / factor),
                   plot_.across.valueAt(share + (1 - share) / factor));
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
    emit rangeWanted(plot_.across.valueAt(shift), plot_.across.valueAt(shift + 1));
  } else {
    QWidget::keyPressEvent(event);
  }
}

}  // namespace kernelpad::ui
