#pragma once

#include <QComboBox>
#include <QSpinBox>

#include "ui/kit/plain_label.h"
#include "ui/views/occupancy_curves.h"

namespace kernelpad::ui {

/// Occupancy from figures that the user types, on any architecture.
class OccupancyCalculator : public QWidget {
 public:
  OccupancyCalculator();

  /// The first time, it starts on a GPU of this machine.
  void setArchitectures(const QList<Architecture>& rows);

 private:
  void refresh();

  QList<Architecture> rows_;
  QComboBox* architecture_;
  QSpinBox* threads_;
  QSpinBox* registers_;
  QSpinBox* shared_;
  PlainLabel* share_;
  PlainLabel* explanation_;
  OccupancyCurves* curves_;
  bool chosenByUser_ = false;
};

}  // namespace kernelpad::ui
