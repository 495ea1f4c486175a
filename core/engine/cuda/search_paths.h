#pragma once

#include <QStringList>

/// Where NVIDIA's files are looked for. KERNELPAD_CUDA_PATH, a list of folders like PATH, replaces
/// every other place; KERNELPAD_DRIVER_PATH does the same for the driver.
namespace kernelpad::cuda {

/// What to try for a toolkit library with one of these exact names, best first and each file once:
/// paths that exist, then the bare names for the system's loader.
QStringList toolkitCandidates(const QStringList& names);

/// Likewise for one of the driver's libraries, but the loader's choice comes first.
QStringList driverCandidates(const QString& fileName);

/// The folders with the CUDA headers of this major version, those beside the library first.
QStringList includeFoldersFor(const QString& libraryPath, int major);

/// The paths of a toolkit program, best first and each file once.
QStringList findTools(const QString& name);

}  // namespace kernelpad::cuda
