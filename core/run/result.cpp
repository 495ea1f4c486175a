#include "core/run/result.h"

#include <algorithm>
#include <numeric>

#include "core/run/statistics.h"

namespace kernelpad {

qint64 BufferCheck::elements() const {
  return std::accumulate(dimensions.begin(), dimensions.end(), qint64{1}, std::multiplies());
}

double Timing::median() const { return distributionOf(microseconds).median; }

void VariantResult::add(const Fault& fault) {
  faults.append(fault);
  if (fault.warning) return;
  if (verdict != Verdict::Fault) verdict = fault.timeout ? Verdict::Timeout : Verdict::Fault;
  // Figures of a run that broke off would be wrong.
  timing.reset();
  profile.reset();
}

VariantResult& RunResult::variant(const QString& name) {
  const auto found = std::ranges::find(variants, name, &VariantResult::name);
  return found != variants.end() ? *found : variants.emplace_back(VariantResult{name});
}

void RunResult::apply(const RunUpdate& update) {
  stage = update.stage;
  currentVariant = update.variant;
  progress = update.progress;
  if (update.result) variant(update.variant) = *update.result;
  if (update.timing) variant(update.variant).timing = update.timing;
}

bool RunResult::ok() const {
  return stage == RunStage::Finished && !problem &&
         std::ranges::none_of(variants, &VariantResult::failed);
}

}  // namespace kernelpad
