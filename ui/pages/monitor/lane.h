#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/chart_painter.h"

namespace kernelpad::ui {

/// The Monitor's lanes, each a few metrics of one unit. Their legends read out `pointed`, or the
/// latest sample if that is null.
QList<ChartLane> metricLanes(const std::vector<Bucket>& buckets, const GpuSample& latest,
                             const Bucket* pointed, const Series& throttling);

}  // namespace kernelpad::ui
