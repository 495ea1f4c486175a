#pragma once

#include "core/model/execution.h"

namespace kernelpad::ui {

/// Where a program's events lie from left to right. The unit is a microsecond if they have times.
/// Otherwise they stand in a row, and each kind has a width of its own.
class EventAxis {
 public:
  struct Stretch {
    double start = 0;
    double end = 0;

    double length() const { return end - start; }
  };

  EventAxis() = default;
  explicit EventAxis(const QList<ProgramEvent>& events);

  bool isTimed() const { return timed_; }
  Stretch of(qsizetype index) const { return stretches_[index]; }
  double end() const { return end_; }
  /// From the GPU's first work to its last. The start of CUDA, before that, takes far longer.
  Stretch work() const { return work_; }

  /// A round distance between a ruler's marks, of at least `least`.
  static double stepFor(double least);

 private:
  QList<Stretch> stretches_;
  Stretch work_;
  double end_ = 0;
  bool timed_ = false;
};

}  // namespace kernelpad::ui
