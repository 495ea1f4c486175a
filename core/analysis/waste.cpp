#include "core/analysis/waste.h"

#include <QRegularExpression>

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

bool meansItsDoubles(const KernelInfo& kernel, const QString& text) {
  static const QRegularExpression narrow("float|half");
  const auto takes = [&](const QRegularExpression& type) {
    return std::ranges::any_of(
        kernel.parameters, [&](const KernelParameter& each) { return each.type.contains(type); });
  };
  static const QRegularExpression doubleData(R"(double.*\*)");
  return !text.contains(narrow) || (takes(doubleData) && !takes(narrow));
}

QList<Waste> ranked(QList<Waste> wastes) {
  constexpr double kWorthMending = 0.15;
  std::ranges::stable_sort(wastes, std::greater(), &Waste::cost);
  // Several kernels may come from one template, or call one function.
  QList<Waste> joined;
  for (const Waste& waste : std::as_const(wastes)) {
    const auto same = std::ranges::find_if(joined, [&](const Waste& each) {
      return waste.line > 0 && each.line == waste.line && each.kind == waste.kind;
    });
    if (same == joined.end()) {
      joined << waste;
    } else {
      same->cost += waste.cost;
    }
  }
  joined.removeIf([](const Waste& waste) { return waste.cost < kWorthMending; });
  std::ranges::stable_sort(joined, std::greater(), &Waste::cost);
  return joined;
}

}  // namespace kernelpad
