#include "ui/pages/monitor/lane.h"

#include <cmath>
#include <numeric>

#include "core/report/reading_text.h"
#include "ui/kit/colour_scales.h"

namespace kernelpad::ui {
namespace {

struct MetricGroup {
  const char* title;
  /// Those that are drawn.
  QList<Metric> lines;
  /// One more that is only read out.
  std::optional<Metric> extra;
  /// The top of the scale is at least this, or this metric's value.
  double leastTop = 100;
  std::optional<Metric> topMetric;
};

/// The means, and under them the extremes, since a short spike must not vanish in a mean.
QList<Series> seriesOf(Metric metric, qsizetype place, const std::vector<Bucket>& buckets) {
  constexpr Qt::PenStyle kPens[] = {Qt::SolidLine, Qt::DashLine, Qt::DotLine};
  Series means{.name = infoOf(metric).label,
               .style = place == 0 ? Series::Style::Area : Series::Style::Line,
               .colour = seriesColour(place),
               .pen = kPens[place]};
  Series extremes{.style = Series::Style::Spread, .colour = means.colour, .opacity = 0.25F};
  const Bucket* previous = nullptr;
  qint64 lastRead = 0;
  for (const Bucket& bucket : buckets) {
    const auto time = static_cast<double>(bucket.middle());
    const bool unread =
        bucket.span.start - lastRead > GpuHistory::kFreshMilliseconds + bucket.intervalMilliseconds;
    if (!means.points.isEmpty() &&
        (bucket.breaks(metric) || previous->breaks(metric) || unread ||
         leavesGap(bucket.span.start - previous->span.end, previous->intervalMilliseconds)))
      means.points.append({time, qQNaN()});
    previous = &bucket;
    const Bucket::Range& range = bucket[metric];
    if (range.count == 0) continue;
    lastRead = bucket.span.end;
    means.points.append({time, std::max(0.0F, range.mean)});
    if (range.high <= range.low) continue;
    extremes.points.append({time, range.low});
    extremes.ends.append(range.high);
    extremes.width = std::max(
        extremes.width, static_cast<double>(bucket.span.length() + bucket.intervalMilliseconds));
  }
  return {extremes, means};
}

/// A round figure, if `high` is above `top`.
double topFor(double high, double top) {
  if (!(high > top * 1.001)) return top;
  const double step = std::pow(10, std::floor(std::log10(high))) / 2;
  return std::ceil(high / step) * step;
}

double topOf(const MetricGroup& group, const std::vector<Bucket>& buckets,
             const GpuSample& latest) {
  std::optional<double> whole =
      group.topMetric ? latest.reading(*group.topMetric).value : std::nullopt;
  // A GPU that no longer answers keeps its scale.
  for (auto bucket = buckets.rbegin(); group.topMetric && !whole && bucket != buckets.rend();
       ++bucket) {
    if ((*bucket)[*group.topMetric].count > 0) whole = (*bucket)[*group.topMetric].high;
  }
  double top = whole.value_or(group.leastTop);
  for (const Bucket& bucket : buckets) {
    for (const Metric metric : group.lines) {
      top = topFor(bucket[metric].high, top);
    }
  }
  return std::max(top, 1.0);
}

QString readOut(Metric metric, const GpuSample& latest, const Bucket* pointed) {
  if (pointed == nullptr) return phrases::reading(latest, metric);
  if ((*pointed)[metric].count > 0) return phrases::metricValue(metric, (*pointed)[metric].mean);
  // Costly metrics are read only now and then, while the page is shown and no kernel is timed.
  return pointed->intervalMilliseconds > 0 && !pointed->breaks(metric) ? "not read" : "–";
}

}  // namespace

QList<ChartLane> metricLanes(const std::vector<Bucket>& buckets, const GpuSample& latest,
                             const Bucket* pointed, const Series& throttling) {
  using enum Metric;
  static const QList<MetricGroup> groups = {
      {"Utilisation", {Utilisation, MemoryUtilisation}},
      {"Activity", {SmActivity, TensorActivity, DramActivity}},
      {"Memory", {MemoryUsed, MemoryReserved}, MemoryFree, 1 << 30, MemoryTotal},
      {"Power", {Power, PowerLimit}, {}, 10, PowerLimit},
      {"Clocks", {SmClock, MemoryClock}, {}, 1000},
      {"Temperature", {Temperature}},
      {"PCIe", {PcieToGpu, PcieToHost}, {}, 1e7},
      {"NVLink", {NvlinkReceived, NvlinkSent}, {}, 1e7},
      {"Video", {Encoder, Decoder}},
      {"Fan", {Fan}},
  };
  QList<ChartLane> lanes;
  for (const MetricGroup& group : groups) {
    const Metric first = group.lines.first();
    ChartLane& lane = lanes.emplace_back();
    lane.y.title = first == MemoryUsed && latest.sharesHostMemory ? "System RAM" : group.title;
    for (qsizetype place = 0; place < group.lines.size(); ++place) {
      lane.series += seriesOf(group.lines[place], place, buckets);
      lane.series.last().readOut = readOut(group.lines[place], latest, pointed);
    }
    if (std::ranges::all_of(lane.series, &QList<QPointF>::isEmpty, &Series::points)) {
      const Absence why = latest.reading(first).absence;
      lane.whyEmpty = why > Absence::NotRead ? phrases::absence(why) : "No readings in this span";
      lane.series.clear();
      // Most GPUs have none, and are not worse for it.
      if (first == NvlinkReceived && why != Absence::Failed) lanes.removeLast();
      continue;
    }
    lane.y.format = std::bind_front(phrases::metricValue, first);
    lane.y.range = {0, topOf(group, buckets, latest)};
    if (group.extra)
      lane.series.append(
          {.name = infoOf(*group.extra).label, .readOut = readOut(*group.extra, latest, pointed)});
    lane.series.append(throttling);
  }
  return lanes;
}

QList<ChartLane> processLanes(const std::vector<ProcessPoint>& points, TimeSpan span, qint64 time) {
  const auto distance = [time](const ProcessPoint& point) {
    return std::max({point.span.start - time, time - point.span.end, qint64{0}});
  };
  const auto nearest = std::ranges::min_element(points, {}, distance);
  // Processes are read every two seconds.
  const bool near = nearest != points.end() && distance(*nearest) <= 3000;
  const auto laneOf = [&](const char* title, Metric unit, double top, float ProcessPoint::* onGpu,
                          const char* hostName, float ProcessPoint::* onHost) {
    ChartLane lane{{title}};
    for (const auto value : {onGpu, onHost}) {
      Series series{.name = value == onGpu ? "GPU" : hostName,
                    .style = value == onGpu ? Series::Style::Area : Series::Style::Line,
                    .colour = seriesColour(lane.series.size()),
                    .pen = value == onGpu ? Qt::SolidLine : Qt::DashLine};
      for (const ProcessPoint& point : points) {
        const auto middle = static_cast<double>(std::midpoint(point.span.start, point.span.end));
        if (point.afterGap) series.points.append({middle, qQNaN()});
        series.points.append({middle, point.*value});
        if (point.span.end >= span.start && point.span.start <= span.end)
          top = topFor(point.*value, top);
      }
      const bool known = near && !std::isnan(*nearest.*value);
      series.readOut = known ? phrases::metricValue(unit, *nearest.*value) : "–";
      lane.series.append(series);
    }
    lane.y.format = std::bind_front(phrases::metricValue, unit);
    lane.y.range = {0, top};
    return lane;
  };
  return {laneOf("Process", Metric::Utilisation, 100, &ProcessPoint::gpuPercent, "CPU",
                 &ProcessPoint::cpuPercent),
          laneOf("Its memory", Metric::MemoryUsed, 1 << 20, &ProcessPoint::gpuBytes, "Host",
                 &ProcessPoint::hostBytes)};
}

}  // namespace kernelpad::ui
