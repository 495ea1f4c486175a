#include "ui/pages/monitor/timeline.h"

#include <QDateTime>
#include <QMouseEvent>

#include "core/report/reading_text.h"
#include "ui/kit/pictures.h"
#include "ui/kit/theme.h"
#include "ui/pages/monitor/chart_text.h"

namespace kernelpad::ui {
namespace {

constexpr int kLegendWidth = 33 * kGrid;
constexpr int kScaleWidth = 9 * kGrid;
constexpr int kPixelsPerBucket = 3;

QString clockText(qint64 time, bool withSeconds) {
  return QDateTime::fromMSecsSinceEpoch(time).toString(withSeconds ? "hh:mm:ss" : "hh:mm");
}

QString labelOf(const GpuEvent& event) {
  return event.kind == GpuEvent::Kind::Xid ? "Xid " + event.text : event.text;
}

}  // namespace

Timeline::Timeline() {
  setAccessibleName("Charts");
  offerAsPicture(*this);
  setFont(textFont(TextSize::Small));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setAttribute(Qt::WA_OpaquePaintEvent);
  frame_.latest = &latest_;
}

void Timeline::present(const GpuHistory& gpu, TimeSpan span, bool live) {
  latest_ = gpu.latest();
  live_ = live;
  frame_.span = span;
  frame_.buckets =
      gpu.buckets(span, std::max(100, (width() - kLegendWidth - kScaleWidth) / kPixelsPerBucket));
  events_.clear();
  std::ranges::copy_if(gpu.events(), std::back_inserter(events_), [&](const GpuEvent& event) {
    return event.span.end >= span.start && event.span.start <= span.end;
  });
  int least = axisHeight();
  for (const Lane& lane : lanes()) least += heightOf(lane);
  setMinimumSize(kLegendWidth + kScaleWidth + 16 * kGrid, least);
  update();
}

int Timeline::heightOf(const Lane& lane) const {
  const int rows = std::max(2, static_cast<int>(lane.lines.size()) + (lane.extra ? 1 : 0));
  return (frame_.has(lane) ? rows : 1) * fontMetrics().height() + kGrid;
}

void Timeline::resizeEvent(QResizeEvent* /*event*/) {
  frame_.left = kLegendWidth;
  frame_.right = width() - kScaleWidth;
}

qint64 Timeline::timeAt(double x) const {
  return frame_.span.start + qRound64((x - frame_.left) / (frame_.right - frame_.left) *
                                      static_cast<double>(frame_.span.length()));
}

const Bucket* Timeline::bucketAtCrosshair() const {
  static const Bucket nothing;
  const qint64 time = timeAt(crosshairX_.value_or(frame_.right));
  const auto distance = [time](const Bucket& bucket) {
    return std::max({bucket.span.start - time, time - bucket.span.end, qint64{0}});
  };
  const auto nearest = std::ranges::min_element(frame_.buckets, {}, distance);
  return nearest != frame_.buckets.end() && distance(*nearest) <= nearest->intervalMilliseconds
             ? &*nearest
             : &nothing;
}

QString Timeline::caption() const {
  if (!crosshairX_) return {};
  const Bucket& bucket = *bucketAtCrosshair();
  const bool sampled = bucket.intervalMilliseconds > 0;
  const qint64 time = sampled ? bucket.span.start : timeAt(*crosshairX_);
  QStringList parts{QDateTime::fromMSecsSinceEpoch(time).toString("yyyy-MM-dd hh:mm:ss")};
  if (bucket.span.length() > 0)
    parts.last() += " to " + clockText(bucket.span.end, true) + ", means";
  if (bucket.throttling != 0)
    parts << "throttled by " + phrases::throttles(bucket.throttling).join(" and ");
  for (const GpuEvent& event : events_) {
    if (*crosshairX_ > frame_.xOf(event.span.start) - 4 &&
        *crosshairX_ < frame_.xOf(event.span.end) + 4)
      parts << labelOf(event);
  }
  parts.removeDuplicates();
  return parts.join("  ·  ");
}

void Timeline::paintAxis(QPainter& painter) const {
  constexpr qint64 kStepsSeconds[] = {10,  15,   30,   60,   120,   300,   600,
                                      900, 1800, 3600, 7200, 10800, 21600, 43200};
  const auto* seconds =
      std::ranges::find_if(kStepsSeconds, std::end(kStepsSeconds) - 1, [this](qint64 step) {
        return frame_.xOf(frame_.span.start + step * 1000) - frame_.left >= 11 * kGrid;
      });
  const qint64 step = *seconds * 1000;
  const qint64 offset =
      qint64{1000} * QDateTime::fromMSecsSinceEpoch(frame_.span.end).offsetFromUtc();

  painter.setPen(colour(Colour::Muted));
  for (qint64 time = (frame_.span.end + offset) / step * step - offset; time >= frame_.span.start;
       time -= step) {
    const int x = qRound(frame_.xOf(time));
    painter.fillRect(x, axisHeight(), 1, height(), colour(Colour::Hover));
    drawChartText(painter, QRect(x - 5 * kGrid, 2, 10 * kGrid, axisHeight()), Qt::AlignHCenter,
                  clockText(time, *seconds < 60));
  }
}

void Timeline::paintEvents(QPainter& painter) const {
  const int top = fontMetrics().height() + 6;
  painter.setPen(colour(Colour::Muted));
  drawChartText(painter, QRect(kGrid, top, kLegendWidth, top), Qt::AlignLeft, "Runs and errors");
  if (std::ranges::any_of(frame_.buckets, &Bucket::throttling)) {
    QColor band = colour(Colour::Warning);
    band.setAlphaF(0.3F);
    painter.fillRect(17 * kGrid, top + 2, 2 * kGrid, fontMetrics().height() - 3, band);
    drawChartText(painter, QRect(20 * kGrid, top, kLegendWidth, top), Qt::AlignLeft, "Throttled");
  }
  for (qsizetype at = 0; at < events_.size(); ++at) {
    const GpuEvent& event = events_[at];
    const QColor ink = colour(event.kind == GpuEvent::Kind::Xid ? Colour::Bad : Colour::Keyword);
    const double from = std::max(frame_.left, frame_.xOf(event.span.start));
    const double to = std::max(from + 3, std::min(frame_.right, frame_.xOf(event.span.end)));
    painter.fillRect(QRectF(from, top + 2, to - from, fontMetrics().height() - 3), ink);
    const double room =
        (at + 1 < events_.size() ? frame_.xOf(events_[at + 1].span.start) : width()) - to - kGrid;
    if (room < 4 * kGrid) continue;
    painter.setPen(ink);
    painter.drawText(
        QRectF(to + kGrid / 2.0, top, room, top), Qt::AlignLeft | Qt::TextSingleLine,
        fontMetrics().elidedText(labelOf(event), Qt::ElideRight, static_cast<int>(room)));
  }
}

void Timeline::paintCrosshair(QPainter& painter) const {
  if (!crosshairX_) return;
  painter.fillRect(QRectF(*crosshairX_, 0, 1, height()), colour(Colour::Muted));
  const QString text = caption();
  QRect box(0, visibleRegion().boundingRect().top(),
            fontMetrics().horizontalAdvance(text) + 2 * kGrid, fontMetrics().height() + 5);
  box.moveLeft(
      std::max(0, std::min(qRound(*crosshairX_) - box.width() / 2, width() - box.width())));
  painter.fillRect(box, colour(Colour::Selection));
  painter.setPen(colour(Colour::Text));
  painter.drawText(box, Qt::AlignCenter | Qt::TextSingleLine, text);
}

void Timeline::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  painter.fillRect(rect(), colour(Colour::Surface));
  if (frame_.span.length() <= 0) return;
  frame_.pointed = crosshairX_ || !live_ ? bucketAtCrosshair() : nullptr;
  paintAxis(painter);
  paintEvents(painter);
  const auto plotted =
      std::ranges::count_if(lanes(), [this](const Lane& lane) { return frame_.has(lane); });
  const int spare =
      (height() - minimumHeight()) / static_cast<int>(std::max<qsizetype>(1, plotted));
  int top = axisHeight();
  for (const Lane& lane : lanes()) {
    const QRect area(0, top, width(), heightOf(lane) + (frame_.has(lane) ? spare : 0));
    paintLane(painter, lane, area, frame_);
    top += area.height();
  }
  paintCrosshair(painter);
}

void Timeline::mousePressEvent(QMouseEvent* event) { draggedFromX_ = event->position().x(); }

void Timeline::mouseMoveEvent(QMouseEvent* event) {
  const double x = event->position().x();
  crosshairX_ = x >= frame_.left && x <= frame_.right ? std::optional(x) : std::nullopt;
  if (event->buttons().testFlag(Qt::LeftButton))
    emit panned(timeAt(std::exchange(draggedFromX_, x)) - timeAt(x));
  update();
}

void Timeline::leaveEvent(QEvent* /*event*/) {
  crosshairX_.reset();
  update();
}

void Timeline::wheelEvent(QWheelEvent* event) {
  event->setAccepted(event->modifiers().testFlag(Qt::ControlModifier) &&
                     event->angleDelta().y() != 0);
  if (event->isAccepted()) emit zoomed(event->angleDelta().y() > 0 ? -1 : 1);
}

void Timeline::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  const int direction = key == Qt::Key_Left ? -1 : 1;
  if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
    emit zoomed(key == Qt::Key_Minus ? 1 : -1);
  } else if (key != Qt::Key_Left && key != Qt::Key_Right) {
    QWidget::keyPressEvent(event);
  } else if (event->modifiers().testFlag(Qt::ShiftModifier)) {
    emit panned(direction * frame_.span.length() / 4);
  } else {
    const double x =
        crosshairX_.value_or(frame_.right) + direction * (frame_.right - frame_.left) / 60;
    crosshairX_ = x <= frame_.right ? std::optional(std::max(x, frame_.left)) : std::nullopt;
    update();
  }
}

}  // namespace kernelpad::ui
