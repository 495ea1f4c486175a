#include "core/analysis/waste.h"

#include <cmath>

namespace kernelpad {

double timeFor(const Loads& loads) {
  constexpr double kSharpness = 4;
  double sum = 0;
  for (const auto& [part, load] : loads) sum += std::pow(load, kSharpness);
  return std::pow(sum, 1 / kSharpness);
}

QList<Waste> ranked(QList<Waste> wastes) {
  constexpr double kWorthMending = 0.15;
  wastes.removeIf([](const Waste& waste) { return waste.cost < kWorthMending; });
  std::ranges::stable_sort(wastes, std::greater(), &Waste::cost);
  return wastes;
}

}  // namespace kernelpad
