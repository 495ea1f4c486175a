#pragma once

#include <QStackedWidget>

#include "core/jobs/device_lease.h"
#include "ui/kit/placeholder.h"
#include "ui/state/current_compile.h"
#include "ui/views/occupancy_curves.h"

namespace kernelpad::ui {

/// The occupancy of the launch at the caret. While it is shown, a GPU's driver is asked too.
class OccupancyPane : public QStackedWidget {
 public:
  explicit OccupancyPane(Context& context);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();
  void consultDriver(LaunchOccupancy& launch);

  const CurrentCompile& compile_;
  DeviceLease& lease_;
  Placeholder* placeholder_;
  PlainLabel* share_;
  PlainLabel* subject_;
  PlainLabel* explanation_;
  OccupancyCurves* curves_;
  std::optional<OccupancyQuestion> asked_;
  /// Absent until the answer has come.
  std::optional<Result<DriverOccupancy>> answer_;
};

}  // namespace kernelpad::ui
