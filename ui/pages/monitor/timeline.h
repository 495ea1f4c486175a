#pragma once

#include "core/analysis/reading_history.h"
#include "ui/kit/chart.h"

namespace kernelpad::ui {

/// One GPU's lanes on one time axis, with a crosshair that they share.
class Timeline : public Chart {
  Q_OBJECT

 public:
  Timeline();

  /// It copies what it draws. While `live`, the legends read out the latest sample.
  void present(const GpuHistory& gpu, TimeSpan span, bool live);

 signals:
  /// By a drag, or Shift and an arrow key.
  void panned(qint64 milliseconds);
  /// By Ctrl and the wheel, or + and -. Closer is -1.
  void zoomed(int steps);

 protected:
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void draw();
  QString captionAt(double time, const Bucket& bucket) const;

  TimeSpan span_;
  std::vector<Bucket> buckets_;
  GpuSample latest_;
  /// The runs, and the errors.
  QList<Series> events_;
  bool live_ = true;
  /// From 0 at the left of the lanes to 1 at their right.
  std::optional<double> crosshairShare_;
};

}  // namespace kernelpad::ui
