#pragma once

#include "core/analysis/process_history.h"
#include "ui/kit/chart_painter.h"

namespace kernelpad::ui {

/// The Monitor's lanes, each a few metrics of one unit. Their legends read out `pointed`, or the
/// latest sample if that is null.
QList<ChartLane> metricLanes(const std::vector<Bucket>& buckets, const GpuSample& latest,
                             const Bucket* pointed, const Series& throttling);

/// A process's lanes. Their legends read out its point nearest to `time`.
QList<ChartLane> processLanes(const std::vector<ProcessPoint>& points, TimeSpan span, qint64 time);

}  // namespace kernelpad::ui
