#pragma once

#include "core/analysis/sweep.h"
#include "core/storage/stored_sweep.h"

namespace kernelpad::cli {

/// Times each size's winner in turn with the stored one, and gives it the comparison. It fails as
/// `kpad run --against` does: if one is slower, or if nothing could be compared.
Result<void> compareWinners(Sweep& sweep, const RunSettings& settings,
                            const QList<StoredWinner>& stored, const QString& path);

}  // namespace kernelpad::cli
