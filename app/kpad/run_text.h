#pragma once

#include "core/report/run_report.h"

namespace kernelpad::cli {

/// Each variant's verdict and details, and a table of them side by side if there are several.
void printRun(const RunReport& report, const QString& path);

}  // namespace kernelpad::cli
