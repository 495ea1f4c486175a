#pragma once

#include "core/hardware/survey.h"

namespace kernelpad {

/// What code is compiled for.
struct Target {
  int capability = 0;
  /// "a" runs on one capability only, and "f" on its family.
  QString suffix;
  /// A compute_ target, which gives PTX and no machine code.
  bool ptxOnly = false;

  QString name() const;
};

/// Reads "sm_90a", "compute_90", "90" or "9.0".
Result<Target> parseTarget(const QString& text);

/// Every machine-code target of any of the compilers, in rising order.
QStringList targetNames(const QList<CompilerInfo>& compilers);

/// Those with no suffix: one for each compute capability.
QStringList plainTargets(QStringList names);

enum class ImageKind { Cubin, Ptx };

/// Which output of a compile the device can load, or why neither.
Result<ImageKind> imageFor(const CompilerInfo& compiler, const Target& target,
                           const DeviceInfo& device);

struct Toolchain {
  /// An index into the list that it was chosen from.
  qsizetype compiler = 0;
  Target target;
};

/// Picks the newest compiler whose output the device takes. A `wanted` target is compiled even if
/// the device cannot run it. `compilers` is newest first, and not empty.
Result<Toolchain> chooseToolchain(const QList<CompilerInfo>& compilers,
                                  const std::optional<Target>& wanted, const DeviceInfo& device);

/// How to get an NVRTC that suits the GPU, or any NVRTC where there is none.
QString compilerRemedy(const std::optional<DeviceInfo>& device);

}  // namespace kernelpad
