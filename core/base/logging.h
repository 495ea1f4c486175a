#pragma once

#include <QLoggingCategory>

/// Diagnostics for whoever works on Kernelpad, on standard error. They are off unless the
/// environment has, say, QT_LOGGING_RULES="kernelpad.*=true".
namespace kernelpad::logging {

/// Processes that start and end, and each request with its time.
Q_DECLARE_LOGGING_CATEGORY(worker)
/// Connections to other machines.
Q_DECLARE_LOGGING_CATEGORY(link)
/// The steps of runs, sweeps and tools.
Q_DECLARE_LOGGING_CATEGORY(job)
/// Each file that is written.
Q_DECLARE_LOGGING_CATEGORY(files)
/// Where NVIDIA's libraries are sought.
Q_DECLARE_LOGGING_CATEGORY(cuda)

}  // namespace kernelpad::logging
