#pragma once

#include <utility>

namespace kernelpad {

/// The first variant with the least rank heads a run: one that failed, or else the cheapest. A
/// plain "Correct" must not head a run in which another variant has a warning.
inline std::pair<int, double> headingRank(bool failed, bool warned, double cost) {
  return failed ? std::pair(0, 0.0) : std::pair(warned ? 1 : 2, cost);
}

}  // namespace kernelpad
