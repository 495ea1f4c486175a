#pragma once

#include "core/model/result.h"

/// The optimiser removes or disguises some mistakes, so the simulator runs each variant a second
/// time, compiled with -G. Nothing but its findings is kept: its values and counts are not a GPU's.
namespace kernelpad {

/// False for a variant that could not be launched, or that was too large the first time.
bool wantsSecondPass(const VariantResult& variant);

/// The request that repeats a finished run with these kernels.
RunRequest secondPassOf(const RunResult& first, const QByteArray& kernels);

/// Adds what only the second pass found, or a note if that did not come to its end.
void takeSecondPass(VariantResult& variant, const VariantResult& second);
void noteUnfinishedSecondPass(VariantResult& variant, const QString& reason);

}  // namespace kernelpad
