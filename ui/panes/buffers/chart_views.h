#pragma once

#include "ui/kit/chart.h"
#include "ui/panes/buffers/buffer_view.h"

namespace kernelpad::ui {

/// A view that is a chart, and zooms along x.
class ChartView : public BufferView {
 public:
  void resetZoom() override { range_.reset(); }

 protected:
  ChartView(Asker ask, const QString& accessibleName);
  void clear() override { chart_->present({}, {}, {}); }
  void resizeEvent(QResizeEvent* /*event*/) override { refresh(); }

  Chart& chart() const { return *chart_; }
  /// Absent for all.
  const std::optional<std::pair<double, double>>& range() const { return range_; }
  /// The range stays within `whole`, and no narrower than `least`.
  void setLimits(std::pair<double, double> whole, double least);

 private:
  Chart* chart_;
  std::optional<std::pair<double, double>> range_;
  std::pair<double, double> whole_;
  double least_ = 0;
};

/// Values against their flat index. Where several share a pixel, it spans the lowest to the
/// highest.
class PlotView : public ChartView {
 public:
  explicit PlotView(Asker ask);
  void refresh() override;

 private:
  void draw(const BufferQuery& query, const BufferAnswer& answer);
};

class HistogramView : public ChartView {
 public:
  explicit HistogramView(Asker ask);
  void refresh() override;

 protected:
  void clear() override;

 private:
  void draw(const BufferAnswer& answer);
  void describe(std::optional<double> value);

  BufferAnswer answer_;
};

}  // namespace kernelpad::ui
