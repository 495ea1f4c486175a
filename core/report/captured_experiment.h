#pragma once

#include "core/model/execution.h"

namespace kernelpad {

struct ExperimentFile {
  /// With no folder.
  QString name;
  QByteArray bytes;
};

/// A launch as a kernel file, which comes first, and the .npy files of its inputs and outputs. The
/// kernel file is the launch's own .cu file with //> lines before it, or with no file a kernel to
/// fill in.
Result<QList<ExperimentFile>> experimentOf(const CapturedLaunch& launch,
                                           const BuildRequest& program,
                                           const QList<KernelInfo>& kernels);

}  // namespace kernelpad
