#pragma once

#include "core/base/problem.h"
#include "core/model/device_info.h"

namespace kernelpad {

/// A file with a library's name that could not be used.
struct SkippedLibrary {
  QString path;
  QString reason;

  KERNELPAD_FIELDS(path, reason)
};

struct FoundLibrary {
  QString path;
  /// 13000 for 13.0.
  int version = 0;

  KERNELPAD_FIELDS(path, version)
};

struct CompilerInfo {
  FoundLibrary library;
  /// The compute capabilities that it targets, such as 90, in rising order.
  QList<int> capabilities;
  /// Where the CUDA headers of its release are. Kernels that include none compile without.
  QStringList includeFolders;

  KERNELPAD_FIELDS(library, capabilities, includeFolders)
};

inline bool hasCpp20(const CompilerInfo& compiler) { return compiler.library.version >= 12000; }

constexpr int kOldestCapabilityOfCuda13 = 75;

/// The oldest compute capability that the tools of this CUDA version know.
inline int oldestCapabilityOf(int version) {
  if (version >= 13000) return kOldestCapabilityOfCuda13;
  return version >= 12000 ? 50 : 30;
}

/// What a compile worker finds.
struct CompilerSurvey {
  /// Newest first.
  QList<CompilerInfo> compilers;
  QList<SkippedLibrary> skipped;
  /// Its path, or empty.
  QString nvdisasm;
  QString computeSanitizer;
  QString nsightCompute;
  /// Every nvdisasm, if a compiler targets GPUs that the newest cannot read.
  QList<FoundLibrary> disassemblers;
  /// Every usable nvcc, best first.
  QList<FoundLibrary> nvccs;
  /// The path of the compiler that nvcc preprocesses with, or empty.
  QString hostCompiler;

  KERNELPAD_FIELDS(compilers, skipped, nvdisasm, computeSanitizer, nsightCompute, disassemblers,
                   nvccs, hostCompiler)
};

/// What a device worker finds.
struct DriverSurvey {
  std::optional<FoundLibrary> driver;
  /// Only its major version is known.
  std::optional<FoundLibrary> cupti;
  QList<DeviceInfo> gpus;
  QList<SkippedLibrary> skipped;
  /// Why there is no GPU, if there is none.
  std::optional<Problem> problem;
  /// Why this user cannot read the GPUs' counters, if that was asked and is so.
  std::optional<Problem> whyNoCounters;
  /// The client sets these: the remote machine that it asked, and that nothing there answered.
  QString machine;
  bool unreachable = false;

  KERNELPAD_FIELDS(driver, cupti, gpus, skipped, problem, whyNoCounters)
};

/// "13.0" for 13000.
inline QString versionText(int version) {
  return QString("%1.%2").arg(version / 1000).arg(version % 1000 / 10);
}

/// "9.0" for 90.
inline QString capabilityText(int capability) {
  return QString("%1.%2").arg(capability / 10).arg(capability % 10);
}

/// How to get NVIDIA's wheels into a folder that Kernelpad searches. `packages` are pip's
/// requirements, quoted for a shell. The text ends with the command, after "run: ".
QString wheelRemedy(const QString& packages);

/// How to get an nvdisasm that reads the machine code of this compute capability.
QString disassemblerRemedy(int capability);

constexpr const char* kToolkitRemedy =
    "It comes with the CUDA Toolkit. Set CUDA_HOME to that, or put the program on PATH.";

}  // namespace kernelpad
