#include "ui/panes/result/histogram.h"

#include "core/base/units.h"
#include "core/model/statistics.h"

namespace kernelpad::ui {

void Histogram::setSamples(QList<double> microseconds) {
  setHidden(microseconds.size() < 3);
  if (isHidden()) return;
  setFixedHeight(7 * fontMetrics().height());
  std::ranges::sort(microseconds);
  // One stray sample would squeeze the rest into a single bar, so those far out join the end bars.
  // The axis spans 2 % at least, or its ends would read the same in three digits.
  const double median = quantile(microseconds, 0.5);
  const double reach = 2 * (quantile(microseconds, 0.95) - quantile(microseconds, 0.05));
  const double least = std::max(0.01 * median, 1e-3);
  const double low = std::min(std::max(microseconds.first(), median - reach), median - least);
  const double high = std::max(std::min(microseconds.last(), median + reach), median + least);

  constexpr int kBins = 40;
  Series bars{.style = Series::Style::Bars, .width = (high - low) / kBins};
  for (int bin = 0; bin < kBins; ++bin) bars.points.append({low + (bin + 0.5) * bars.width, 0});
  for (const double sample : std::as_const(microseconds))
    ++bars.points[static_cast<int>(std::clamp((sample - low) / bars.width, 0.0, kBins - 1.0))].ry();
  const double tallest = std::ranges::max(bars.points, {}, &QPointF::y).y();
  const QString from = units::duration(low) + (microseconds.first() < low ? " or less" : "");
  const QString to = units::duration(high) + (microseconds.last() > high ? " or more" : "");
  const auto endText = [=](double end) { return end < median ? from : to; };
  present({{}, ChartAxis::Kind::Ends, endText, std::pair(low, high)},
          {"Timed runs", ChartAxis::Kind::Count},
          {bars, {"median", Series::Style::Line, Colour::Text, {{median, 0}, {median, tallest}}}});
}

}  // namespace kernelpad::ui
