#include "core/model/result.h"

#include <algorithm>
#include <ranges>

#include "core/model/statistics.h"

namespace kernelpad {
namespace {

void takeTotals(VariantResult& variant, const VariantReadings& readings,
                const QList<Fault>& unmet) {
  variant.diagnosis = {.metrics = {.total = readings.total(), .simulated = false},
                       .notes = readings.notes,
                       .refusal = readings.refusal};
  for (const Fault& each : unmet) {
    (each.warning ? variant.faults : variant.unmet).append(each);
    if (!each.warning) variant.verdict = Verdict::Wrong;
  }
}

}  // namespace

qint64 BufferCheck::elements() const { return productOf(dimensions); }

QString BufferCheck::elementName(qint64 index) const {
  QString subscripts;
  for (const qint64 size : std::views::reverse(dimensions)) {
    subscripts.prepend(QString("[%1]").arg(index % size));
    index /= size;
  }
  return name + subscripts;
}

double Timing::median() const { return distributionOf(microseconds).median; }

void VariantResult::add(const Fault& fault) {
  faults.append(fault);
  if (fault.warning) return;
  if (verdict != Verdict::Fault) verdict = fault.timeout ? Verdict::Timeout : Verdict::Fault;
  // Figures of a run that broke off would be wrong.
  timing.reset();
  profile.reset();
  comparison.reset();
  sustained.reset();
}

void VariantResult::blameCase(const QString& caseName) {
  failedCase = caseName;
  notes.prepend(QString("It fails with %1, from a cases line. To look into that, give the let this "
                        "value.")
                    .arg(caseName));
}

void VariantResult::takeSanitizerFindings(const QList<Fault>& findings) {
  const QList<Fault> own = std::exchange(faults, {});
  for (const Fault& finding : findings) add(finding);
  for (const Fault& fault : own) {
    if (std::ranges::find(findings, fault.message, &Fault::message) == findings.end())
      faults.append(fault);
  }
  notes.append(findings.isEmpty()
                   ? "compute-sanitizer's memcheck, racecheck and synccheck found nothing."
                   : "It was run again under compute-sanitizer.");
  notes.removeDuplicates();
}

QStringList timedVariants(QList<VariantResult> variants) {
  variants.removeIf(
      [](const VariantResult& variant) { return variant.failed() || !variant.timing; });
  std::ranges::sort(variants, {},
                    [](const VariantResult& variant) { return variant.timing->median(); });
  QStringList names;
  for (const VariantResult& variant : std::as_const(variants)) names.append(variant.name);
  return names;
}

std::optional<Rivalry> rivalryOf(const VariantResult& variant,
                                 const QList<VariantResult>& variants) {
  if (variant.failed() || !variant.timing) return std::nullopt;
  std::optional<Rivalry> fastest;
  for (const VariantResult& other : variants) {
    if (!other.calls || other.name == variant.name || other.failed() || !other.timing) continue;
    const double share = other.timing->median() / variant.timing->median();
    if (!fastest || share < fastest->share) fastest = {other.name, share};
  }
  return fastest;
}

VariantResult& RunResult::variant(const QString& name) {
  const auto found = std::ranges::find(variants, name, &VariantResult::name);
  return found != variants.end() ? *found : variants.emplace_back(VariantResult{name});
}

void RunResult::apply(const RunUpdate& update) {
  stage = update.stage;
  currentVariant = update.variant;
  currentCase = update.caseName;
  progress = update.progress;
  if (update.result) variant(update.variant) = *update.result;
  if (update.timing) variant(update.variant).timing = update.timing;
  if (update.comparison) variant(update.variant).comparison = update.comparison;
  if (update.sustained) variant(update.variant).sustained = update.sustained;
  if (update.readings) takeTotals(variant(update.variant), *update.readings, update.unmet);
  if (!update.buffers.isEmpty()) buffers = update.buffers;
}

bool RunResult::wantsCeilings() const {
  return std::ranges::any_of(variants, [](const VariantResult& variant) {
    return !variant.failed() && variant.timing && variant.timing->conditions.shared != true &&
           (variant.workBytes || variant.workFlops);
  });
}

QStringList RunResult::unfinished() const {
  QStringList names = busy() ? QStringList() : request.variants;
  for (const VariantResult& variant : variants) names.removeAll(variant.name);
  return names;
}

bool RunResult::ok() const {
  return stage == RunStage::Finished && !problem &&
         std::ranges::none_of(variants, &VariantResult::failed);
}

}  // namespace kernelpad
