#include "ui/panes/result/limit_view.h"

#include "core/base/units.h"
#include "ui/kit/colour_scales.h"

namespace kernelpad::ui {

LimitView::LimitView() {
  roofline_->setFixedHeight(22 * kGrid);
  addWidgets(*addColumn(*this, {}, kGrid), {findings_, roofline_});
}

void LimitView::present(const QList<Assessment>& assessments, const QString& variant) {
  const auto own = std::ranges::find(assessments, variant, &Assessment::variant);
  findings_->present(own != assessments.end() ? own->findings.join('\n') : QString());
  const Roofline roofline = rooflineOf(assessments);
  roofline_->setHidden(roofline.points.isEmpty());
  setHidden(roofline_->isHidden() && findings_->isHidden());
  if (roofline.points.isEmpty()) return;
  QList<Series> series;
  for (const Roofline::Point& point : roofline.points) {
    series.append({.name = point.name == "default" ? QString() : point.name,
                   .style = Series::Style::Dots,
                   .colour = seriesColour(series.size()),
                   .points = {{point.intensity, point.flopsPerSecond}},
                   .readings = {QString("%1: %2 at %3 FLOP a byte")
                                    .arg(point.name, units::rate(point.flopsPerSecond, "FLOP/s"),
                                         units::significant(point.intensity))}});
  }
  for (const Roofline::Line& line : roofline.lines) {
    Series& roof = series.emplace_back(Series{line.name, Series::Style::Line, Colour::Muted});
    for (const auto& [intensity, rate] : line.corners) roof.points.append({intensity, rate});
  }
  const auto& corners = roofline.lines.first().corners;
  roofline_->present(
      {"FLOP a byte",
       ChartAxis::Kind::Logarithmic,
       {},
       std::pair(corners[0].first, corners[2].first)},
      {{}, ChartAxis::Kind::Logarithmic, [](double rate) { return units::rate(rate, "FLOP/s"); }},
      series);
}

}  // namespace kernelpad::ui
