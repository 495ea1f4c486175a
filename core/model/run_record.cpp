#include "core/model/run_record.h"

#include <algorithm>

namespace kernelpad {

qsizetype wholeDiagnosesIn(const QList<VariantResult>& variants) {
  return std::ranges::count_if(variants, [](const VariantResult& variant) {
    return variant.diagnosis && variant.diagnosis->finished;
  });
}

void copyDiagnoses(const QList<VariantResult>& from, QList<VariantResult>& to) {
  for (VariantResult& variant : to) {
    const auto same = std::ranges::find(from, variant.name, &VariantResult::name);
    if (same != from.end() && same->diagnosis) variant.diagnosis = same->diagnosis;
  }
}

}  // namespace kernelpad
