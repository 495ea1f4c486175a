#pragma once

#include "core/analysis/attribution.h"

/// A stall is sampled at the instruction that waits. These find the instruction that it waits for.
namespace kernelpad {

/// For each instruction of `code`, the samples that it is to blame for. Their sum is that of all.
QList<double> blamedSamples(const QList<MeasuredInstruction>& code);

/// For each instruction of `code`, the place of the branch at which its warps lost lanes, or -1.
QList<qsizetype> splittingBranches(const QList<MeasuredInstruction>& code);

}  // namespace kernelpad
