#pragma once

#include "ui/kit/chart_series.h"

namespace kernelpad::ui {

/// Series on one scale.
struct ChartLane {
  ChartAxis y;
  QList<Series> series;
  /// Said in place of the points, if there are none.
  QString whyEmpty;

  Plot plotIn(const QRectF& area, const ChartAxis& x) const;
};

/// The part of a chart that something will be painted over, given where the plot lies along x.
using ChartCover = std::function<QRectF(const Plot&)>;

/// One lane has its legend above it. Several are stacked under an x axis that must have a range,
/// with their legends at their left. Returns the last lane's plot.
/// A tick's label under `cover` is left out, since a part of it would read as another number.
Plot paintLanes(QPainter& painter, QSize size, const ChartAxis& x, const QList<ChartLane>& lanes,
                const ChartCover& cover);
/// `line` is the height of a line of text.
QSize leastSizeOf(const QList<ChartLane>& lanes, int line);

}  // namespace kernelpad::ui
