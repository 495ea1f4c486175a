#include "ui/views/occupancy_curves.h"

#include "core/base/units.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

using Steps = QList<OccupancyCurve::Step>;

Steps varying(const Architecture& architecture, BlockNeeds needs, qint64 BlockNeeds::* resource,
              qint64 stride, const Architecture::Figure& most) {
  Steps steps;
  for (needs.*resource = stride; needs.*resource <= most; needs.*resource += stride) {
    const Result<Occupancy> occupancy = occupancyOn(architecture, needs);
    if (!occupancy) return {};
    // Only the last amount of each level is a corner.
    if (resource != &BlockNeeds::threads && !steps.isEmpty() &&
        steps.last().share == occupancy->share)
      steps.removeLast();
    steps.append({needs.*resource, occupancy->share});
  }
  return steps;
}

}  // namespace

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
    byThreads.append({threads, driver->at(threads, *architecture.warpsPerSm).share});
  threads_->present(
      driver ? byThreads
             : varying(architecture, needs, &BlockNeeds::threads, kWarpThreads, kMostBlockThreads),
      needs.threads);
  registers_->present(varying(architecture, needs, &BlockNeeds::registersPerThread, 1,
                              architecture.registersPerThread),
                      needs.registersPerThread);
  shared_->present(
      varying(architecture, needs, &BlockNeeds::sharedBytes,
              architecture.sharedUnitBytes.value_or(128), architecture.sharedBytesPerBlock),
      needs.sharedBytes);
}

}  // namespace kernelpad::ui
