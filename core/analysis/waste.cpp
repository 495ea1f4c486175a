#include "core/analysis/waste.h"

#include <cmath>

namespace kernelpad {

double timeFor(const Loads& loads) {
  constexpr double kSharpness = 4;
  double sum = 0;
  for (const auto& [part, load] : loads) sum += std::pow(load, kSharpness);
  return std::pow(sum, 1 / kSharpness);
}

double scatteredShareOf(const Counts& counts) {
  constexpr double kBeyondMisalignment = 0.3;
  const auto sectors = static_cast<double>(counts.globalSectors().value_or(0));
  const double share =
      sectors > 0 ? std::min(counts[Counter::ExcessSectors].value_or(0) / sectors, 1.0) : 0;
  return share > kBeyondMisalignment ? share : 0;
}

QList<Waste> ranked(QList<Waste> wastes) {
  constexpr double kWorthMending = 0.15;
  wastes.removeIf([](const Waste& waste) { return waste.cost < kWorthMending; });
  std::ranges::stable_sort(wastes, std::greater(), &Waste::cost);
  return wastes;
}

}  // namespace kernelpad
