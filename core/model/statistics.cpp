#include "core/model/statistics.h"

#include <algorithm>
#include <cmath>

namespace kernelpad {

double quantile(const QList<double>& sorted, double share) {
  const double position = std::clamp(share, 0.0, 1.0) * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<qsizetype>(position);
  const qsizetype above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - static_cast<double>(below));
}

Distribution distributionOf(QList<double> samples) {
  std::ranges::sort(samples);
  return {quantile(samples, 0.5), quantile(samples, 0.05), quantile(samples, 0.95)};
}

}  // namespace kernelpad
