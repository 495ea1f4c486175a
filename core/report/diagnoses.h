#pragma once

#include "core/assembly/listing.h"
#include "core/report/run_report.h"

/// Makes a variant's diagnosis from what has been gathered. Each report must have a run.
namespace kernelpad {

/// It is judged only if the readings are enough for that, and `complete`.
Diagnosis diagnosisFromCounters(const RunReport& report, const QString& variant,
                                const VariantReadings& readings, const QList<Listing>& listings,
                                bool complete = true);

/// Adds what the simulator counted of the variant in `simulated`, which is either `report` itself
/// or stands in for it. A GPU's metrics stay, if there are any.
void addSimulation(const RunReport& report, const RunReport& simulated, const QString& variant,
                   Diagnosis& diagnosis);

}  // namespace kernelpad
