#pragma once

#include "core/run/result.h"

namespace kernelpad::cli {

/// Each variant's verdict and details, and a table of them side by side if there are several.
void printRun(const RunResult& run, const QString& path);

}  // namespace kernelpad::cli
