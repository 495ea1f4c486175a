#pragma once

#include <QWidget>

#include "ui/kit/chart_scale.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {

struct Series {
  enum class Style { Line, Dots, LineWithDots, Band, Bars, Stripes };

  /// For the legend, or empty.
  QString name;
  Style style = Style::Line;
  Colour colour = Colour::Accent;
  /// One whose y is NaN leaves a gap. Stripes have the chart's height, whatever their y.
  QList<QPointF> points;
  /// The top of a band at each point.
  QList<double> tops;
  /// Of a bar or a stripe, along x.
  double width = 1;
  /// What is said of each point while the pointer is near it. May be empty.
  QStringList readings;
};

/// Series against two axes. Its owner does the zooming, since it may have to ask for other points.
class Chart : public QWidget {
  Q_OBJECT

 public:
  explicit Chart(const QString& accessibleName);

  void present(const ChartAxis& x, const ChartAxis& y, const QList<Series>& series);
  const QList<Series>& series() const { return series_; }
  /// Within the axes, in pixels.
  QRectF plotArea() const { return plot_; }

 signals:
  /// Absent once the pointer has left.
  void pointedAt(std::optional<double> x);
  /// The user asks to see from `low` to `high` along x.
  void rangeWanted(double low, double high);
  void pointChosen(qsizetype series, qsizetype point);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void layOut();
  QPointF placeOf(QPointF point) const;
  double shareAt(QPointF position) const;
  void zoom(double share, double factor);
  void paintAxes(QPainter& painter) const;
  void paintLegend(QPainter& painter) const;
  void paintSeries(QPainter& painter, qsizetype number) const;

  ChartAxis x_;
  ChartAxis y_;
  QList<Series> series_;
  ChartScale across_;
  ChartScale up_;
  QRectF plot_;
  /// The series and the point.
  std::optional<std::pair<qsizetype, qsizetype>> pointed_;
  /// The scale as it was when a drag began, and where on it.
  std::pair<ChartScale, double> drag_;
};

}  // namespace kernelpad::ui
