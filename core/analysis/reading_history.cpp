#include "core/analysis/reading_history.h"

namespace kernelpad {
namespace {

constexpr size_t kMostEvents = 2000;

Bucket bucketOf(const GpuSample& sample, qint64 time, qint64 intervalMilliseconds) {
  Bucket bucket{{time, time}, {}, 0, sample.throttling(), intervalMilliseconds};
  for (int at = 0; at < kMetricCount; ++at) {
    const Reading reading = sample.reading(static_cast<Metric>(at));
    const auto value = static_cast<float>(reading.value.value_or(0));
    if (reading.value) bucket.ranges[at] = {value, value, value, 1};
    if (!reading.value && reading.absence != Absence::NotRead) bucket.broken |= 1U << at;
  }
  return bucket;
}

template <class Buckets>
void addToSlot(Buckets& buckets, const Bucket& bucket, qint64 width) {
  if (!buckets.empty() && buckets.back().span.start / width == bucket.span.start / width) {
    buckets.back().add(bucket);
  } else {
    buckets.push_back(bucket);
  }
}

}  // namespace

void Bucket::add(const Bucket& later) {
  span.end = later.span.end;
  broken |= later.broken;
  throttling |= later.throttling;
  intervalMilliseconds = later.intervalMilliseconds;
  joules += later.joules;
  poweredMilliseconds += later.poweredMilliseconds;
  for (size_t at = 0; at < ranges.size(); ++at) {
    Range& own = ranges[at];
    const Range& other = later.ranges[at];
    if (other.count == 0) continue;
    const quint32 count = own.count + other.count;
    own = own.count == 0
              ? other
              : Range{std::min(own.low, other.low), std::max(own.high, other.high),
                      own.mean + (other.mean - own.mean) * static_cast<float>(other.count) /
                                     static_cast<float>(count),
                      count};
  }
}

void GpuHistory::add(const GpuSample& sample, qint64 time, qint64 intervalMilliseconds) {
  Bucket bucket = bucketOf(sample, time, intervalMilliseconds);
  const std::optional<double> watts = sample.reading(Metric::Power).value;
  const auto before = std::exchange(poweredAt_, watts ? std::optional(time) : std::nullopt);
  if (watts && before && !leavesGap(time - *before, intervalMilliseconds)) {
    bucket.poweredMilliseconds = time - *before;
    bucket.joules = *watts * static_cast<double>(bucket.poweredMilliseconds) / 1000;
    bucket.leadingJoules = bucket.joules;
    bucket.leadingMilliseconds = bucket.poweredMilliseconds;
  }
  for (size_t tier = 0; tier < tiers_.size(); ++tier) {
    addToSlot(tiers_[tier], bucket, kWidthsMilliseconds[tier]);
    while (tiers_[tier].size() > retention_.buckets ||
           time - tiers_[tier].front().span.end > retention_.milliseconds)
      tiers_[tier].pop_front();
  }
  keepLatest(sample, time);
  addEvents(sample, {time - intervalMilliseconds, time});
}

void GpuHistory::keepLatest(const GpuSample& sample, qint64 time) {
  const GpuSample before = std::exchange(latest_, sample);
  const auto stillFresh = [&](int at, Absence now) {
    if (now != Absence::NotRead) readAt_[at] = time;
    return now == Absence::NotRead && time - readAt_[at] < kFreshMilliseconds;
  };
  for (const MetricInfo& info : metrics()) {
    const Reading old = before.reading(info.metric);
    // Once a GPU answers again, why it did not is of no more use.
    if (stillFresh(static_cast<int>(info.metric), sample.reading(info.metric).absence) &&
        old.absence < Absence::Failed)
      latest_.set(info.metric, old);
  }
  if (stillFresh(kMetricCount, sample.whyNoProcesses)) {
    latest_.processes = before.processes;
    latest_.host = before.host;
    latest_.whyNoProcesses = before.whyNoProcesses;
  }
}

void GpuHistory::addEvents(const GpuSample& sample, TimeSpan span) {
  if (!sample.run.isEmpty()) {
    const bool goesOn = !events_.empty() && events_.back().kind == GpuEvent::Kind::Run &&
                        events_.back().text == sample.run &&
                        span.start - events_.back().span.end < span.length() / 2;
    if (!goesOn) events_.push_back({GpuEvent::Kind::Run, span, sample.run});
    events_.back().span.end = span.end;
  }
  for (const qint64 xid : sample.xids)
    events_.push_back({GpuEvent::Kind::Xid, {span.end, span.end}, QString::number(xid)});
  while (events_.size() > kMostEvents ||
         (!events_.empty() && span.end - events_.front().span.end > retention_.milliseconds))
    events_.pop_front();
}

std::optional<qint64> GpuHistory::recentXid() const {
  constexpr qint64 kRecentMilliseconds = 600'000;
  for (auto event = events_.rbegin();
       event != events_.rend() && tiers_[0].back().span.end - event->span.end < kRecentMilliseconds;
       ++event) {
    if (event->kind == GpuEvent::Kind::Xid) return event->text.toLongLong();
  }
  return std::nullopt;
}

bool GpuHistory::hasForgotten(size_t tier, qint64 time) const {
  return tiers_[tier].size() == retention_.buckets && tiers_[tier].front().span.start > time;
}

std::optional<Bucket> GpuHistory::summaryOf(TimeSpan span) const {
  size_t tier = 0;
  while (tier + 1 < tiers_.size() && hasForgotten(tier, span.start)) ++tier;
  const std::deque<Bucket>& all = tiers_[tier];
  std::optional<Bucket> sum;
  for (auto at = std::ranges::lower_bound(all, span.start, {}, &Bucket::middle);
       at != all.end() && at->middle() <= span.end; ++at) {
    if (sum) {
      sum->add(*at);
    } else {
      sum = *at;
      sum->joules -= std::exchange(sum->leadingJoules, 0);
      sum->poweredMilliseconds -= std::exchange(sum->leadingMilliseconds, 0);
    }
  }
  return sum;
}

std::vector<Bucket> GpuHistory::buckets(TimeSpan span, qint64 most) const {
  const qint64 width = std::max<qint64>(1, span.length() / std::max<qint64>(1, most));
  // The coarsest that is still as fine as asked, or else the finest that reaches back far enough.
  size_t tier = 0;
  while (tier + 1 < tiers_.size() &&
         (kWidthsMilliseconds[tier + 1] <= width || hasForgotten(tier, span.start)))
    ++tier;
  const std::deque<Bucket>& all = tiers_[tier];
  auto at = std::ranges::lower_bound(all, span.start, {}, &Bucket::middle);
  if (at != all.begin()) --at;
  std::vector<Bucket> merged;
  for (; at != all.end(); ++at) {
    addToSlot(merged, *at, width);
    if (at->middle() > span.end) break;
  }
  return merged;
}

void History::add(const MachineSample& sample) {
  // A clock that is set back must not put the samples out of order.
  const qint64 time = std::max(sample.time, span_.end);
  if (gpus_.isEmpty()) span_.start = time;
  span_ = {time - std::min(time - span_.start, retention_.milliseconds), time};
  QList<bool> seen(gpus_.size());
  for (const GpuSample& gpu : sample.gpus) {
    const auto known = std::ranges::find_if(gpus_, [&](const GpuHistory& history) {
      const GpuSample& other = history.latest();
      if (other.machine != gpu.machine) return false;
      return other.uuid.isEmpty() || gpu.uuid.isEmpty() ? other.index == gpu.index
                                                        : other.uuid == gpu.uuid;
    });
    const qsizetype place = known - gpus_.begin();
    if (place == gpus_.size()) gpus_.emplace_back(retention_);
    if (place < seen.size()) seen[place] = true;
    gpus_[place].add(gpu, time, sample.intervalMilliseconds);
  }
  for (qsizetype place = 0; place < seen.size(); ++place) {
    if (!seen[place])
      gpus_[place].add(gpus_[place].latest().without(Absence::Failed), time,
                       sample.intervalMilliseconds);
  }
}

}  // namespace kernelpad
