#include "ui/pages/monitor/timeline.h"

#include <QDateTime>
#include <QKeyEvent>

#include <cmath>

#include "core/report/reading_text.h"
#include "ui/kit/controls.h"
#include "ui/pages/monitor/lane.h"

namespace kernelpad::ui {
namespace {

QString clockText(double time, const char* format) {
  return QDateTime::fromMSecsSinceEpoch(qRound64(time)).toString(format);
}

void addStripe(Series& stripes, qint64 start, qint64 end) {
  stripes.points.append({static_cast<double>(start), 0});
  stripes.ends.append(static_cast<double>(end));
}

/// An empty one if no sample was taken near that time.
Bucket bucketAt(const std::vector<Bucket>& buckets, qint64 time) {
  const auto distance = [time](const Bucket& bucket) {
    return std::max({bucket.span.start - time, time - bucket.span.end, qint64{0}});
  };
  const auto nearest = std::ranges::min_element(buckets, {}, distance);
  return nearest != buckets.end() && distance(*nearest) <= nearest->intervalMilliseconds ? *nearest
                                                                                         : Bucket();
}

}  // namespace

Timeline::Timeline() : Chart("Charts") {
  setFocusPolicy(Qt::StrongFocus);
  surface(this);
  connect(this, &Chart::pointedAt, this, [this](std::optional<double> time) {
    crosshairShare_ = time ? std::optional(plot().across.shareOf(*time)) : std::nullopt;
    draw();
  });
  connect(this, &Chart::rangeWanted, this, [this](double low, double high) {
    const qint64 growth = qRound64(high - low) - span_.length();
    if (growth == 0) emit panned(qRound64(high) - span_.end);
    if (growth != 0) emit zoomed(growth > 0 ? 1 : -1);
  });
}

void Timeline::present(const GpuHistory& gpu, TimeSpan span, bool live,
                       const ProcessHistory::Track* process) {
  process_ = process != nullptr ? process->points : std::vector<ProcessPoint>();
  latest_ = gpu.latest();
  live_ = live;
  span_ = span;
  // About three pixels for each, beside the legends.
  buckets_ = gpu.buckets(span, std::max(100, width() / 3 - 14 * kGrid));
  const double least = static_cast<double>(span.length()) / 200;
  events_ = {{.style = Series::Style::Stripes, .colour = Colour::Keyword, .width = least},
             {.style = Series::Style::Stripes, .colour = Colour::Bad, .width = least}};
  for (const GpuEvent& event : gpu.events()) {
    if (event.span.end < span.start || event.span.start > span.end) continue;
    const bool xid = event.kind == GpuEvent::Kind::Xid;
    addStripe(events_[xid ? 1 : 0], event.span.start, event.span.end);
    events_[xid ? 1 : 0].readings.append(xid ? "Xid " + event.text : event.text);
  }
  draw();
}

void Timeline::draw() {
  const std::pair<double, double> range(span_.start, span_.end);
  const double time = std::lerp(range.first, range.second, crosshairShare_.value_or(1));
  const Bucket pointed = bucketAt(buckets_, qRound64(time));
  Series throttling{.style = Series::Style::Stripes, .colour = Colour::Warning, .opacity = 0.18F};
  throttling.width = (range.second - range.first) / 300;
  for (const Bucket& bucket : buckets_) {
    const qint64 reach = bucket.intervalMilliseconds / 2;
    if (bucket.throttling != 0)
      addStripe(throttling, bucket.span.start - reach, bucket.span.end + reach);
  }
  QList<ChartLane> lanes =
      metricLanes(buckets_, latest_, crosshairShare_ || !live_ ? &pointed : nullptr, throttling);
  if (!throttling.points.isEmpty()) throttling.name = "Throttled";
  if (!process_.empty()) lanes = processLanes(process_, span_, qRound64(time)) + lanes;
  lanes.prepend({{"Runs and errors"}, QList{throttling} + events_});
  if (selection_) {
    Series selected{.style = Series::Style::Stripes, .colour = Colour::Text, .opacity = 0.14F};
    addStripe(selected, selection_->start, selection_->end);
    for (ChartLane& lane : lanes) {
      if (lane.whyEmpty.isEmpty()) lane.series.append(selected);
    }
  }
  const auto format = [brief = span_.length() <= 300'000](double tick) {
    return clockText(tick, brief || qRound64(tick) % 60'000 != 0 ? "hh:mm:ss" : "hh:mm");
  };
  presentLanes({{}, ChartAxis::Kind::Clock, format, range}, lanes);
  if (crosshairShare_) showCrosshair(time, captionAt(time, pointed));
}

QString Timeline::captionAt(double time, const Bucket& bucket) const {
  const bool sampled = bucket.intervalMilliseconds > 0;
  QStringList parts{
      clockText(sampled ? static_cast<double>(bucket.span.start) : time, "yyyy-MM-dd hh:mm:ss")};
  if (bucket.span.length() > 0)
    parts.last() +=
        " to " + clockText(static_cast<double>(bucket.span.end), "hh:mm:ss") + ", means";
  if (bucket.throttling != 0)
    parts << "throttled by " + phrases::throttles(bucket.throttling).join(" and ");
  for (const Series& events : events_) {
    for (qsizetype at = 0; at < events.points.size(); ++at) {
      if (time > events.points[at].x() - 1.5 * events.width &&
          time < events.ends[at] + 1.5 * events.width)
        parts << events.readings[at];
    }
  }
  parts.removeDuplicates();
  return parts.join("  ·  ");
}

qint64 Timeline::timeAt(double share) const {
  return span_.start + qRound64(std::clamp(share, 0.0, 1.0) * static_cast<double>(span_.length()));
}

double Timeline::shareAt(const QMouseEvent& event) const {
  return (event.position().x() - plot().area.left()) / std::max(1.0, plot().area.width());
}

void Timeline::select(const std::optional<TimeSpan>& span) {
  selection_ = span;
  if (!span) anchor_.reset();
  draw();
  emit selectionChanged();
}

void Timeline::selectTo(double share) {
  select(TimeSpan{std::min(*anchor_, timeAt(share)), std::max(*anchor_, timeAt(share))});
}

void Timeline::mousePressEvent(QMouseEvent* event) {
  anchor_.reset();
  if (event->modifiers().testFlag(Qt::ShiftModifier)) anchor_ = timeAt(shareAt(*event));
  Chart::mousePressEvent(event);
}

void Timeline::mouseMoveEvent(QMouseEvent* event) {
  if (anchor_ && event->buttons().testFlag(Qt::LeftButton)) {
    crosshairShare_ = std::clamp(shareAt(*event), 0.0, 1.0);
    selectTo(*crosshairShare_);
  } else {
    Chart::mouseMoveEvent(event);
  }
}

void Timeline::mouseReleaseEvent(QMouseEvent* /*event*/) { anchor_.reset(); }

void Timeline::wheelEvent(QWheelEvent* event) {
  event->setAccepted(event->modifiers().testFlag(Qt::ControlModifier) &&
                     event->angleDelta().y() != 0);
  if (event->isAccepted()) Chart::wheelEvent(event);
}

void Timeline::keyPressEvent(QKeyEvent* event) {
  const int key = event->key();
  if (key == Qt::Key_Space) {
    const double share = crosshairShare_.value_or(1);
    anchor_ = anchor_ ? std::nullopt : std::optional(timeAt(share));
    if (anchor_) selectTo(share);
    return;
  }
  if ((key != Qt::Key_Left && key != Qt::Key_Right) ||
      event->modifiers().testFlag(Qt::ShiftModifier)) {
    Chart::keyPressEvent(event);
    return;
  }
  const double share = crosshairShare_.value_or(1) + (key == Qt::Key_Left ? -1 : 1) / 60.0;
  crosshairShare_ = share < 1.001 ? std::optional(std::clamp(share, 0.0, 1.0)) : std::nullopt;
  if (anchor_) selectTo(share);
  draw();
}

}  // namespace kernelpad::ui
