#pragma once

#include "core/analysis/attribution.h"
#include "core/analysis/waste.h"
#include "core/model/program.h"

namespace kernelpad {

/// Finds causes from a GPU's counters. It is absent unless there are totals, and counts for each
/// instruction that fit `listings`. `launches` are the variant's.
std::optional<Judgement> judgeCounters(const ProgramVariant& variant,
                                       const VariantReadings& readings,
                                       const QList<Listing>& listings,
                                       const QList<LaunchOccupancy>& launches,
                                       const DeviceInfo& device);

}  // namespace kernelpad
