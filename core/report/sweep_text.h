#pragma once

#include "core/analysis/sweep.h"

/// The words for sweeps, which the window and the command line share.
namespace kernelpad::phrases {

/// A variant's verdict, or "compile_error".
QString verdict(const SweepPoint& point);
/// Why it failed; else empty.
QString failure(const SweepPoint& point);
/// The same, or else its first warning.
QString trouble(const SweepPoint& point);
/// "BM=128, BK=8", with the variant if there are several.
QString point(const Sweep& sweep, const SweepPoint& point);
/// "Measured 40 of 108, 2 failed"
QString progress(const Sweep& sweep);
/// Which point is the best of each size or why none is: a line for each. None while it is busy.
QStringList conclusions(const Sweep& sweep);

}  // namespace kernelpad::phrases
