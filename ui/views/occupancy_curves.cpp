#include "ui/views/occupancy_curves.h"

#include "core/base/units.h"
#include "ui/kit/chart.h"

namespace kernelpad::ui {
namespace {

/// Each share (y) holds up to and including that much of the resource (x).
using Steps = QList<QPointF>;

Steps varying(const Architecture& architecture, BlockNeeds needs, qint64 BlockNeeds::* resource,
              qint64 stride, const Architecture::Figure& most) {
  Steps steps;
  for (needs.*resource = stride; needs.*resource <= most; needs.*resource += stride) {
    const Result<Occupancy> occupancy = occupancyOn(architecture, needs);
    if (!occupancy) return {};
    // Only the last amount of each level is a corner.
    if (resource != &BlockNeeds::threads && !steps.isEmpty() &&
        steps.last().y() == occupancy->share)
      steps.removeLast();
    steps.append({static_cast<double>(needs.*resource), occupancy->share});
  }
  return steps;
}

}  // namespace

/// Occupancy against one resource, with a dot at the kernel's own amount or under the pointer.
class OccupancyCurve : public Chart {
 public:
  OccupancyCurve(const QString& title, QString (*format)(qint64))
      : Chart(title), format_([format](double amount) { return format(qRound64(amount)); }) {
    connect(this, &Chart::pointedAt, this, &OccupancyCurve::draw);
  }

  /// In rising order. With none it is hidden.
  void setSteps(const Steps& steps, qint64 own) {
    steps_ = steps;
    own_ = static_cast<double>(own);
    setHidden(steps.isEmpty());
    draw(std::nullopt);
  }

 private:
  void draw(std::optional<double> pointed) {
    Series curve{.style = Series::Style::Area};
    double most = 0;
    for (const QPointF step : std::as_const(steps_))
      curve.points << QPointF(std::exchange(most, step.x()), step.y()) << step;
    QPointF dot = steps_.value(
        std::ranges::lower_bound(steps_, pointed.value_or(own_), {}, &QPointF::x) - steps_.begin());
    if (!pointed) dot.setX(own_);
    const Series marker{.style = Series::Style::Dots,
                        .colour = Colour::Text,
                        .points = {{std::min(dot.x(), most), dot.y()}},
                        .readOut = format_(dot.x()) + ": " + units::percent(dot.y())};
    const auto percent = [](double share) { return units::count(qRound(100 * share)) + " %"; };
    present({{}, ChartAxis::Kind::Ends, format_, std::pair(0.0, most)},
            {accessibleName(), ChartAxis::Kind::Linear, percent, std::pair(0.0, 1.0)},
            {curve, marker});
  }

  std::function<QString(double)> format_;
  Steps steps_;
  double own_ = 0;
};

OccupancyCurves::OccupancyCurves(QBoxLayout::Direction direction)
    : threads_(new OccupancyCurve("Threads", units::count)),
      registers_(new OccupancyCurve("Registers", units::count)),
      shared_(new OccupancyCurve("Shared", units::bytes)) {
  auto* layout = new QBoxLayout(direction, this);
  layout->setContentsMargins({});
  layout->setSpacing(2 * kGrid);
  for (OccupancyCurve* curve : {threads_, registers_, shared_}) layout->addWidget(curve);
}

void OccupancyCurves::present(const Architecture& architecture, const BlockNeeds& needs,
                              const std::optional<DriverOccupancy>& driver) {
  Steps byThreads;
  for (qint64 threads = kWarpThreads;
       driver && architecture.warpsPerSm && threads <= kMostBlockThreads; threads += kWarpThreads)
    byThreads.append(
        {static_cast<double>(threads), driver->at(threads, *architecture.warpsPerSm).share});
  threads_->setSteps(
      driver ? byThreads
             : varying(architecture, needs, &BlockNeeds::threads, kWarpThreads, kMostBlockThreads),
      needs.threads);
  registers_->setSteps(varying(architecture, needs, &BlockNeeds::registersPerThread, 1,
                               architecture.registersPerThread),
                       needs.registersPerThread);
  shared_->setSteps(
      varying(architecture, needs, &BlockNeeds::sharedBytes,
              architecture.sharedUnitBytes.value_or(128), architecture.sharedBytesPerBlock),
      needs.sharedBytes);
}

}  // namespace kernelpad::ui
