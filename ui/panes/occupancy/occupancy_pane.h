#pragma once

#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/state/session.h"
#include "ui/views/occupancy_curves.h"

namespace kernelpad::ui {

/// The launch whose line the caret is on, or else the first of the kernel that it is in or below.
/// Null if there is none.
const LaunchOccupancy* launchAtCaret(const Document& document);

/// The occupancy of the launch at the caret. While it is shown, a GPU's driver is asked too.
class OccupancyPane : public QStackedWidget {
 public:
  explicit OccupancyPane(Session& session);
  void refresh();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void consultDriver(LaunchOccupancy& launch);

  Session& session_;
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
