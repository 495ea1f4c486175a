#pragma once

#include <QWidget>

#include "ui/kit/chart_painter.h"

namespace kernelpad::ui {

/// Series against two axes, for every pane and page. Its owner does the zooming, since it may have
/// to ask for other points.
class Chart : public QWidget {
  Q_OBJECT

 public:
  explicit Chart(const QString& accessibleName);

  void present(const ChartAxis& x, const ChartAxis& y, const QList<Series>& series);
  void presentLanes(const ChartAxis& x, const QList<ChartLane>& lanes);
  /// A line through all lanes, with words above it, until the next `present`.
  void showCrosshair(double x, const QString& caption);

  /// The first lane's.
  const QList<Series>& series() const { return lanes_.first().series; }
  /// Its area is where it was last painted.
  const Plot& plot() const { return plot_; }
  /// What is said of the crosshair or of the point under the pointer; else empty.
  QString caption() const { return caption_; }
  QSize minimumSizeHint() const override { return leastSizeOf(lanes_, fontMetrics().height()); }

 signals:
  /// Absent once the pointer has left.
  void pointedAt(std::optional<double> x);
  /// The user asks to see from `low` to `high` along x.
  void rangeWanted(double low, double high);
  void pointChosen(qsizetype series, qsizetype point);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { thin(); }
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// A series, and one of its points.
  using Point = std::pair<qsizetype, qsizetype>;

  void thin();
  /// Of the point under the pointer, or else of the crosshair.
  QPointF markedPlace(const Plot& plot) const;
  /// Empty if there is neither.
  QRect captionBox(const Plot& plot) const;
  void pointAt(std::optional<Point> point);
  double shareAt(QPointF position) const;
  void zoom(double share, double factor);

  ChartAxis x_;
  QList<ChartLane> lanes_{ChartLane()};
  QList<ChartLane> thinned_ = lanes_;
  Plot plot_;
  std::optional<Point> pointed_;
  std::optional<double> crosshair_;
  QString caption_;
  /// The scale as it was when a drag began, and where on it.
  std::pair<ChartScale, double> drag_;
};

}  // namespace kernelpad::ui
