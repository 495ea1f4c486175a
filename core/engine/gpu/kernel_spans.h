#pragma once

#include "core/engine/cuda/cupti.h"

namespace kernelpad {

/// Each sample's time in microseconds: from the start of its first timed kernel to the end of its
/// last. `intervals` are in order, and each sample has `untimed` kernels and then `timed` ones.
/// Absent if the records are not just those, since a time could then be another kernel's.
std::optional<QList<double>> timedSpans(const std::vector<cuda::KernelInterval>& intervals,
                                        qsizetype samples, qsizetype untimed, qsizetype timed);

/// For how many microseconds at least one of them was running. They are in order of their starts.
/// Absent if one has no times.
std::optional<double> busyMicroseconds(const std::vector<cuda::KernelInterval>& intervals);

}  // namespace kernelpad
