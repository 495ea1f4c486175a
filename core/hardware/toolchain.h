#pragma once

#include "core/model/survey.h"
#include "core/model/target.h"

namespace kernelpad {

/// Every machine-code target of any of the compilers, in rising order.
QStringList targetNames(const QList<CompilerInfo>& compilers);

/// Those with no suffix: one for each compute capability.
QStringList plainTargets(QStringList names);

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

/// Whether nvcc has the target, and the device loads its code as it would this NVRTC's.
bool canStandIn(const CompilerInfo& nvcc, const CompilerInfo& nvrtc, const Target& target,
                const DeviceInfo& device);

/// How to get an nvcc to go with the NVRTC of this version.
QString nvccRemedy(int nvrtcVersion);
constexpr const char* kHostCompilerRemedy =
    "Install g++. On Debian and Ubuntu, run: sudo apt-get install g++";

/// How to get an NVRTC that suits the GPU, or any NVRTC where there is none.
QString compilerRemedy(const std::optional<DeviceInfo>& device);

}  // namespace kernelpad
