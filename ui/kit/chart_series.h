#pragma once

#include <QPainter>

#include "ui/kit/chart_scale.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

struct Series {
  /// An area is a line filled down to the axis. A band and a spread reach up from each point to its
  /// end, and a band also meets its neighbours. A stripe has the plot's height, and reaches right.
  enum class Style { Line, Area, Dots, LineWithDots, Band, Spread, Bars, Stripes };

  /// For the legend, or empty.
  QString name;
  Style style = Style::Line;
  Colour colour = Colour::Accent;
  /// By rising x. One that an axis cannot show, such as NaN, leaves a gap.
  QList<QPointF> points;
  QList<double> ends;
  /// What a band, a spread, a bar or a stripe adds to each point along x, half on either side.
  double width = 0;
  /// What is said of each point while the pointer is near it, or beside a stripe. May be empty.
  QStringList readings;
  /// A figure for the legend to show.
  QString readOut;
  Qt::PenStyle pen = Qt::SolidLine;
  float opacity = 1;
};

/// A rectangle of pixels, with a scale along each side.
struct Plot {
  QRectF area;
  ChartScale across;
  ChartScale up;

  QPointF placeOf(QPointF point) const;
};

/// Of many points in a pixel column it keeps the lowest, the highest and a gap, so that painting
/// costs no more for more points.
Series thinned(const Series& series, const Plot& plot);

/// `number` chooses the shape of its dots, so that colour is not the only signal.
void paintSeries(QPainter& painter, const Series& series, const Plot& plot, qsizetype number = 0);
/// A sample of its look, for a legend.
void paintKey(QPainter& painter, Series series, const QRectF& box, qsizetype number = 0);

}  // namespace kernelpad::ui
