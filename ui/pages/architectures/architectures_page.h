#pragma once

#include <QListWidget>
#include <QTabWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/pages/architectures/occupancy_calculator.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// The compute capabilities side by side, and the occupancy calculator.
class ArchitecturesPage : public QTabWidget {
 public:
  explicit ArchitecturesPage(Context& context);

 private:
  void listArchitectures();
  void compare();

  const Hardware& hardware_;
  QList<Architecture> rows_;
  QListWidget* list_;
  Placeholder* placeholder_;
  Table* table_;
  OccupancyCalculator* calculator_;
  /// Absent until the user has ticked one.
  std::optional<QSet<int>> chosen_;
};

}  // namespace kernelpad::ui
