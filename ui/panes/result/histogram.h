#pragma once

#include "ui/kit/chart.h"

namespace kernelpad::ui {

/// How a timing's samples are spread, with the median marked.
class Histogram : public Chart {
 public:
  Histogram() : Chart("Histogram of the times") {}

  /// Hidden while there are too few to have a shape.
  void setSamples(QList<double> microseconds);
};

}  // namespace kernelpad::ui
