#pragma once

#include <array>
#include <deque>

#include "core/model/sample.h"

namespace kernelpad {

/// A stretch of time, in milliseconds since 1970.
struct TimeSpan {
  qint64 start = 0;
  qint64 end = 0;

  qint64 length() const { return end - start; }
};

/// The samples of a short stretch, summed up.
struct Bucket {
  struct Range {
    float low = 0;
    float high = 0;
    float mean = 0;
    quint32 count = 0;
  };

  /// The times of its first and last sample.
  TimeSpan span;
  std::array<Range, kMetricCount> ranges{};
  /// A bit for each metric that was asked for and missing, so that its line breaks here.
  quint32 broken = 0;
  quint32 throttling = 0;
  /// Of its last sample.
  qint64 intervalMilliseconds = 0;
  /// Each reading of power counts for the time since the one before it, unless that was a gap.
  double joules = 0;
  qint64 poweredMilliseconds = 0;
  /// The part of those that is of the time before its first sample.
  double leadingJoules = 0;
  qint64 leadingMilliseconds = 0;

  const Range& operator[](Metric metric) const { return ranges[static_cast<size_t>(metric)]; }
  bool breaks(Metric metric) const { return (broken >> static_cast<int>(metric) & 1U) != 0; }
  qint64 middle() const { return span.start + span.length() / 2; }
  void add(const Bucket& later);
};

/// Whether samples that far apart have a gap between them.
inline bool leavesGap(qint64 milliseconds, qint64 intervalMilliseconds) {
  return milliseconds > intervalMilliseconds * 5 / 2 + 200;
}

struct GpuEvent {
  enum class Kind { Run, Xid };
  Kind kind = Kind::Run;
  TimeSpan span;
  /// The file's name, or the error's number.
  QString text;
};

struct Retention {
  /// For each resolution.
  size_t buckets = 0;
  qint64 milliseconds = 0;
};

/// At one sample a second: every sample for 25 minutes, and a day and an hour by the minute.
constexpr Retention kLiveRetention{1500, qint64{25} * 3'600'000};
constexpr Retention kRecordingRetention{20'000, std::numeric_limits<qint64>::max()};

/// One GPU's past, at several resolutions. Its memory is bounded, and so is the work of drawing it.
class GpuHistory {
 public:
  explicit GpuHistory(Retention retention) : retention_(retention) {}

  void add(const GpuSample& sample, qint64 time, qint64 intervalMilliseconds);

  /// The last sample, with what it did not read taken from those just before it.
  const GpuSample& latest() const { return latest_; }
  /// In order, and no more than about `most`. One beyond each end lets a line run to the edge.
  std::vector<Bucket> buckets(TimeSpan span, qint64 most) const;
  /// All samples of the span as one. Where only summaries are left of them, its span is that of the
  /// nearest whole ones. Absent if there is no sample.
  std::optional<Bucket> summaryOf(TimeSpan span) const;
  const std::deque<GpuEvent>& events() const { return events_; }

  /// The newest Xid error, if it was in the last ten minutes.
  std::optional<qint64> recentXid() const;

  /// A costly reading is taken less often than this, unless nothing asks for it.
  static constexpr qint64 kFreshMilliseconds = 15'000;

 private:
  static constexpr std::array<qint64, 4> kWidthsMilliseconds = {100, 10'000, 60'000, 600'000};

  /// Whether it has dropped buckets of that time.
  bool hasForgotten(size_t tier, qint64 time) const;
  void keepLatest(const GpuSample& sample, qint64 time);
  void addEvents(const GpuSample& sample, TimeSpan span);

  Retention retention_;
  std::array<std::deque<Bucket>, kWidthsMilliseconds.size()> tiers_;
  GpuSample latest_;
  /// When each metric, and last the process list, was read.
  std::array<qint64, kMetricCount + 1> readAt_{};
  std::deque<GpuEvent> events_;
  /// Of the last sample, if that had a reading of power.
  std::optional<qint64> poweredAt_;
};

class History {
 public:
  explicit History(Retention retention = kLiveRetention) : retention_(retention) {}

  /// A GPU that is missing from the sample gets a gap.
  void add(const MachineSample& sample);

  /// In the order in which they were first seen.
  const QList<GpuHistory>& gpus() const { return gpus_; }
  /// From the first sample to the last.
  TimeSpan span() const { return span_; }

 private:
  Retention retention_;
  QList<GpuHistory> gpus_;
  TimeSpan span_;
};

}  // namespace kernelpad
