#pragma once

#include <QList>

namespace kernelpad {

struct Distribution {
  double median = 0;
  double p05 = 0;
  double p95 = 0;
};

/// Interpolates between neighbours. `sorted` is not empty.
double quantile(const QList<double>& sorted, double share);

Distribution distributionOf(QList<double> samples);

}  // namespace kernelpad
