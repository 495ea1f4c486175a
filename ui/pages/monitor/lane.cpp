#include "ui/pages/monitor/lane.h"

#include <cmath>

#include "core/report/reading_text.h"
#include "ui/kit/theme.h"
#include "ui/pages/monitor/chart_text.h"

namespace kernelpad::ui {
namespace {

constexpr Colour kLineColours[] = {Colour::Accent, Colour::Number, Colour::Good};
constexpr Qt::PenStyle kLineStyles[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine};

/// Qt draws a line of one pixel many times faster than a wider one, so two stand for that.
void drawLine(QPainter& painter, const QPolygonF& points, qsizetype place) {
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(
      QPen(colour(kLineColours[place]), 1, points.size() > 1 ? kLineStyles[place] : Qt::SolidLine));
  const QPolygonF line = points.size() > 1
                             ? points
                             : QPolygonF({points[0] - QPointF(1, 0), points[0] + QPointF(1, 0)});
  painter.drawPolyline(line);
  painter.drawPolyline(line.translated(0.4, 0.8));
  painter.setRenderHint(QPainter::Antialiasing, false);
}

double topOf(const Lane& lane, const Frame& frame) {
  double top = lane.topMetric ? frame.latest->reading(*lane.topMetric).value.value_or(lane.leastTop)
                              : lane.leastTop;
  for (const Bucket& bucket : frame.buckets) {
    for (const Metric metric : lane.lines) {
      const double high = bucket[metric].high;
      if (high <= top * 1.001) continue;
      const double step = std::pow(10, std::floor(std::log10(high))) / 2;
      top = std::ceil(high / step) * step;
    }
  }
  return std::max(top, 1.0);
}

/// Whether no sample lies between two buckets although one was due.
bool isGapBetween(const Bucket& earlier, const Bucket& later) {
  return later.span.start - earlier.span.end > earlier.intervalMilliseconds * 5 / 2 + 200;
}

void paintLine(QPainter& painter, const Lane& lane, qsizetype place, const QRectF& plot, double top,
               const Frame& frame) {
  const Metric metric = lane.lines[place];
  const auto yOf = [&](double value) {
    return plot.bottom() - plot.height() * std::max(0.0, value) / top;
  };
  QColor wash = colour(kLineColours[place]);
  wash.setAlphaF(0.25F);
  QPolygonF points;
  const auto flush = [&] {
    if (points.size() > 1 && place == 0) {
      painter.setPen(Qt::NoPen);
      painter.setBrush(colour(Colour::Selection));  // opaque, which is many times cheaper to fill
      painter.drawPolygon(QPolygonF(points) << QPointF(points.last().x(), plot.bottom())
                                            << QPointF(points.first().x(), plot.bottom()));
    }
    if (!points.isEmpty()) drawLine(painter, points, place);
    points.clear();
  };
  const Bucket* previous = nullptr;
  qint64 lastRead = 0;
  for (const Bucket& bucket : frame.buckets) {
    const Bucket::Range& range = bucket[metric];
    const bool unread =
        bucket.span.start - lastRead > GpuHistory::kFreshMilliseconds + bucket.intervalMilliseconds;
    if (previous != nullptr && (bucket.breaks(metric) || previous->breaks(metric) || unread ||
                                isGapBetween(*previous, bucket)))
      flush();
    previous = &bucket;
    if (range.count == 0) continue;
    lastRead = bucket.span.end;
    const double x = frame.xOf(bucket.middle());
    points << QPointF(x, yOf(range.mean));
    // A short spike must not vanish in the mean.
    if (range.high > range.low)
      painter.fillRect(
          QRectF(x - 1.5, yOf(range.high), 3, yOf(range.low) - yOf(range.high)).toRect(), wash);
  }
  flush();
}

void paintThrottling(QPainter& painter, const QRectF& plot, const Frame& frame) {
  QColor wash = colour(Colour::Warning);
  wash.setAlphaF(0.16F);
  int paintedTo = 0;
  for (const Bucket& bucket : frame.buckets) {
    if (bucket.throttling == 0) continue;
    const int from = std::max(
        paintedTo, qRound(frame.xOf(bucket.span.start - bucket.intervalMilliseconds / 2)) - 1);
    paintedTo = std::max(from + 1,
                         qRound(frame.xOf(bucket.span.end + bucket.intervalMilliseconds / 2)) + 1);
    painter.fillRect(QRectF(from, plot.top(), paintedTo - from, plot.height()), wash);
  }
}

QString readOut(Metric metric, const Frame& frame) {
  if (frame.pointed == nullptr) return phrases::reading(*frame.latest, metric);
  const Bucket::Range& range = (*frame.pointed)[metric];
  if (range.count > 0) return phrases::metricValue(metric, range.mean);
  // Costly metrics are read only now and then, while the page is shown and no kernel is timed.
  return frame.pointed->intervalMilliseconds > 0 && !frame.pointed->breaks(metric) ? "not read"
                                                                                   : "–";
}

void paintLegend(QPainter& painter, const Lane& lane, const QRect& area, const Frame& frame) {
  const int line = painter.fontMetrics().height();
  QRect row(area.left() + 14 * kGrid, area.top() + kGrid / 2,
            static_cast<int>(frame.left) - 16 * kGrid, line);
  const QList<Metric> listed = lane.extra ? lane.lines + QList{*lane.extra} : lane.lines;
  for (qsizetype place = 0; place < listed.size(); ++place, row.translate(0, line)) {
    if (place < lane.lines.size())
      drawLine(painter,
               QPolygonF({QPointF(row.left() - 20, row.center().y() + 0.5),
                          QPointF(row.left() - 5, row.center().y() + 0.5)}),
               place);
    painter.setPen(colour(Colour::Muted));
    drawChartText(painter, row, Qt::AlignLeft, infoOf(listed[place]).label);
    painter.setPen(colour(Colour::Text));
    drawChartText(painter, row, Qt::AlignRight, readOut(listed[place], frame));
  }
}

}  // namespace

const QList<Lane>& lanes() {
  using enum Metric;
  static const QList<Lane> all = {
      {"Utilisation", {Utilisation, MemoryUtilisation}},
      {"Activity", {SmActivity, TensorActivity, DramActivity}},
      {"Memory", {MemoryUsed, MemoryReserved}, MemoryFree, 1 << 30, MemoryTotal},
      {"Power", {Power, PowerLimit}, {}, 10, PowerLimit},
      {"Clocks", {SmClock, MemoryClock}, {}, 1000},
      {"Temperature", {Temperature}},
      {"PCIe", {PcieToGpu, PcieToHost}, {}, 1e7},
      {"Video", {Encoder, Decoder}},
      {"Fan", {Fan}},
  };
  return all;
}

double Frame::xOf(qint64 time) const {
  // A point far outside is brought near, since the rasteriser works on the whole of a line.
  const double share = static_cast<double>(time - span.start) / static_cast<double>(span.length());
  return left + (right - left) * std::clamp(share, -70.0, 70.0);
}

bool Frame::has(const Lane& lane) const {
  return std::ranges::any_of(lane.lines, [this](Metric metric) {
    return std::ranges::any_of(buckets,
                               [metric](const Bucket& bucket) { return bucket[metric].count > 0; });
  });
}

void paintLane(QPainter& painter, const Lane& lane, const QRect& area, const Frame& frame) {
  const bool shared = lane.lines.first() == Metric::MemoryUsed && frame.latest->sharesHostMemory;
  const QRectF plot(QPointF(frame.left, area.top() + kGrid / 2.0),
                    QPointF(frame.right, area.bottom() - 1));
  painter.fillRect(area.left(), area.top(), area.width(), 1, colour(Colour::Separator));
  painter.setFont(textFont(TextSize::Small, true));
  painter.setPen(colour(Colour::Text));
  drawChartText(painter, area.adjusted(kGrid, kGrid / 2, 0, 0), Qt::AlignLeft,
                shared ? "System RAM" : lane.title);
  painter.setFont(textFont(TextSize::Small));
  if (!frame.has(lane)) {
    const Absence why = frame.latest->reading(lane.lines.first()).absence;
    painter.setPen(colour(Colour::Muted));
    drawChartText(painter, plot, Qt::AlignLeft,
                  why > Absence::NotRead ? phrases::absence(why) : "No readings in this span");
    return;
  }
  paintLegend(painter, lane, area, frame);
  const double top = topOf(lane, frame);
  painter.setPen(colour(Colour::Muted));
  drawChartText(painter, QRectF(frame.right + kGrid / 2.0, plot.top() - 2, 10 * kGrid, 3 * kGrid),
                Qt::AlignLeft, phrases::metricValue(lane.lines.first(), top));
  painter.setClipRect(plot.adjusted(0, -2, 0, 2));
  for (qsizetype place = 0; place < lane.lines.size(); ++place)
    paintLine(painter, lane, place, plot, top, frame);
  paintThrottling(painter, plot, frame);
  painter.setClipping(false);
}

}  // namespace kernelpad::ui
