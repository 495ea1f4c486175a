#pragma once

#include "core/model/result.h"

/// Counters and diagnoses, in words.
namespace kernelpad::phrases {

/// With its unit: "87 %", "4.13 KiB", "1,024 sectors".
QString counter(Counter id, double value);
/// "Bank conflicts", for one of `cause_kind`.
QString causeName(const QString& kind);
/// "about 45 % of the time"
QString causeCost(const Cause& cause);

/// The figures that say most about a kernel, as a sweep shows them.
inline constexpr Counter kLeadingCounters[] = {Counter::SmThroughput, Counter::L1Throughput,
                                               Counter::L2Throughput, Counter::DramThroughput,
                                               Counter::AchievedOccupancy};

/// The answer, each cause with its evidence, the leading figures and the notes: a line each.
QStringList diagnosis(const Diagnosis& diagnosis);
/// Why the counters of any of these could not be read, with the remedy; else empty.
QString refusal(const QList<VariantResult>& variants);

}  // namespace kernelpad::phrases
