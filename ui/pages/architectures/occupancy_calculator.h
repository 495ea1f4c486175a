#pragma once

#include <QSpinBox>

#include "ui/kit/controls.h"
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
  QComboBox* architecture_ = named("Architecture", new QComboBox);
  QSpinBox* threads_ = new QSpinBox;
  QSpinBox* registers_ = new QSpinBox;
  QSpinBox* shared_ = new QSpinBox;
  PlainLabel* share_ = named("Calculated occupancy", headline());
  PlainLabel* explanation_ = paragraph();
  OccupancyCurves* curves_ = new OccupancyCurves(QBoxLayout::TopToBottom);
  bool chosenByUser_ = false;
};

}  // namespace kernelpad::ui
