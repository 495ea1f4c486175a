#pragma once

#include "core/analysis/process_history.h"
#include "ui/kit/chart.h"

namespace kernelpad::ui {

/// One GPU's lanes on one time axis, with a crosshair that they share.
class Timeline : public Chart {
  Q_OBJECT

 public:
  Timeline();

  /// It copies what it draws. While `live`, the legends read out the latest sample.
  /// `process` has lanes of its own, unless it is null.
  void present(const GpuHistory& gpu, TimeSpan span, bool live,
               const ProcessHistory::Track* process = nullptr);

  /// The user makes it by Shift and a drag, or by Space at each end.
  const std::optional<TimeSpan>& selection() const { return selection_; }
  void select(const std::optional<TimeSpan>& span);

 signals:
  /// By a drag, or Shift and an arrow key.
  void panned(qint64 milliseconds);
  /// By Ctrl and the wheel, or + and -. Closer is -1.
  void zoomed(int steps);
  void selectionChanged();

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void draw();
  qint64 timeAt(double share) const;
  void selectTo(double share);
  double shareAt(const QMouseEvent& event) const;
  QString captionAt(double time, const Bucket& bucket) const;

  TimeSpan span_;
  std::vector<Bucket> buckets_;
  GpuSample latest_;
  /// The runs, and the errors.
  QList<Series> events_;
  bool live_ = true;
  /// From 0 at the left of the lanes to 1 at their right.
  std::optional<double> crosshairShare_;
  /// Empty if no process is chosen.
  std::vector<ProcessPoint> process_;
  std::optional<TimeSpan> selection_;
  /// Where a selection that is being made began.
  std::optional<qint64> anchor_;
};

}  // namespace kernelpad::ui
