#pragma once

#include <QBoxLayout>
#include <QWidget>

#include "core/hardware/occupancy.h"

namespace kernelpad::ui {

class OccupancyCurve;

/// What would come of another block size, register count or amount of shared memory.
class OccupancyCurves : public QWidget {
 public:
  explicit OccupancyCurves(QBoxLayout::Direction direction);

  /// A driver's answer gives the curve over block size. Curves that cannot be known are hidden.
  void present(const Architecture& architecture, const BlockNeeds& needs,
               const std::optional<DriverOccupancy>& driver = std::nullopt);

 private:
  OccupancyCurve* threads_;
  OccupancyCurve* registers_;
  OccupancyCurve* shared_;
};

}  // namespace kernelpad::ui
