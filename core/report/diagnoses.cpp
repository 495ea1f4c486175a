#include "core/report/diagnoses.h"

#include "core/analysis/counter_causes.h"
#include "core/analysis/simulated_causes.h"
#include "core/report/cause_text.h"

namespace kernelpad {
namespace {

QList<LaunchOccupancy> launchesIn(const RunReport& report, const QString& variant) {
  QList<LaunchOccupancy> launches = occupanciesOf(report.compilation, report.source.device);
  launches.removeIf(
      [&](const LaunchOccupancy& each) { return !each.launch || each.launch->variant != variant; });
  return launches;
}

}  // namespace

Diagnosis diagnosisFromCounters(const RunReport& report, const QString& variant,
                                const VariantReadings& readings, const QList<Listing>& listings,
                                bool complete) {
  Diagnosis diagnosis{.metrics = profileOf(readings, listings),
                      .notes = readings.notes,
                      .refusal = readings.refusal};
  if (!report.run || !complete) return diagnosis;
  for (const ProgramVariant& each : report.run->request.program.variants) {
    if (each.name != variant) continue;
    const DeviceInfo& device = report.run->device;
    if (const auto judgement =
            judgeCounters(each, readings, listings, launchesIn(report, variant), device))
      explain(*judgement, report.source.text, device, diagnosis);
  }
  return diagnosis;
}

void addSimulation(const RunReport& report, const RunReport& simulated, const QString& variant,
                   Diagnosis& diagnosis) {
  if (!report.run || !simulated.run) return;
  const QList<VariantResult>& variants = simulated.run->variants;
  const auto result = std::ranges::find(variants, variant, &VariantResult::name);
  if (result == variants.end() || !result->profile) {
    QString why = simulated.run->problem.value_or(Problem()).message;
    if (result != variants.end() && !result->faults.isEmpty()) why = result->faults.last().message;
    diagnosis.notes
        << ("The simulator could not run it either, so no cause is known. " + why).trimmed();
    return;
  }
  SimulatedVariant counted{*result->profile, launchesIn(simulated, variant)};
  for (const BufferInfo& buffer : simulated.run->buffers)
    counted.bufferBytes += buffer.elements() * buffer.elementBytes;
  const DeviceInfo& device = report.run->device;
  explain(device.simulated ? judgeSimulation(counted)
                           : judgeSimulation(counted, launchesIn(report, variant), device),
          report.source.text, device, diagnosis);
  if (!diagnosis.metrics.total[Counter::Instructions]) diagnosis.metrics = counted.profile;
  diagnosis.notes << (device.simulated
                          ? "This comes from the simulator's counts, weighed as on a typical GPU. "
                            "They cannot show latency, a small grid or a tail."
                          : "The time is the GPU's. The causes come from the simulator's counts at "
                            "its own size, which cannot show latency.");
}

}  // namespace kernelpad
