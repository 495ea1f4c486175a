#pragma once

#include <QWidget>

#include "ui/pages/monitor/lane.h"

namespace kernelpad::ui {

/// One GPU's charts on one time axis, with a crosshair that they share. The work of drawing goes
/// by its pixels, however long the history is.
class Timeline : public QWidget {
  Q_OBJECT

 public:
  Timeline();

  /// It copies what it draws. While `live`, the legends read out the latest sample.
  void present(const GpuHistory& gpu, TimeSpan span, bool live);
  /// The time under the crosshair, with the throttling and the events there; else empty.
  QString caption() const;

 signals:
  /// By a drag, or Shift and an arrow key.
  void panned(qint64 milliseconds);
  /// By Ctrl and the wheel, or + and -. Closer is -1.
  void zoomed(int steps);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  qint64 timeAt(double x) const;
  const Bucket* bucketAtCrosshair() const;
  int heightOf(const Lane& lane) const;
  int axisHeight() const { return 2 * fontMetrics().height() + 10; }
  void paintAxis(QPainter& painter) const;
  void paintEvents(QPainter& painter) const;
  void paintCrosshair(QPainter& painter) const;

  Frame frame_;
  GpuSample latest_;
  QList<GpuEvent> events_;
  bool live_ = true;
  std::optional<double> crosshairX_;
  double draggedFromX_ = 0;
};

}  // namespace kernelpad::ui
