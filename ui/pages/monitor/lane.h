#pragma once

#include <QPainter>

#include "core/analysis/reading_history.h"

namespace kernelpad::ui {

/// One chart of the Monitor: a few metrics of one unit, on one scale.
struct Lane {
  const char* title;
  /// Those that are drawn.
  QList<Metric> lines;
  /// One more that is only read out.
  std::optional<Metric> extra;
  /// The top of the scale is at least this, or this metric's value.
  double leastTop = 100;
  std::optional<Metric> topMetric;
};

const QList<Lane>& lanes();

/// What the lanes of one repaint share.
struct Frame {
  TimeSpan span;
  std::vector<Bucket> buckets;
  const GpuSample* latest = nullptr;
  /// The one under the crosshair, or null to read out the latest sample.
  const Bucket* pointed = nullptr;
  /// The plots' left and right edges.
  double left = 0;
  double right = 0;

  double xOf(qint64 time) const;
  /// Whether any of the lane's metrics has a value in view.
  bool has(const Lane& lane) const;
};

/// `area` is the whole width, of which the legend takes what lies left of the frame's plots.
void paintLane(QPainter& painter, const Lane& lane, const QRect& area, const Frame& frame);

}  // namespace kernelpad::ui
