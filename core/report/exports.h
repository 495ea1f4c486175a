#pragma once

#include "core/analysis/sweep.h"
#include "core/report/run_report.h"

/// Results as files for spreadsheets and browsers.
namespace kernelpad {

/// A line for each variant or point, under a line of headings. What is unknown is empty.
QString csvOf(const RunReport& report);
QString csvOf(const Sweep& sweep);

/// One page that needs no other file.
QString htmlOf(const RunReport& report);

}  // namespace kernelpad
