#pragma once

#include <vector>

#include "core/engine/cuda/shared_library.h"
#include "core/engine/cuda/status.h"
#include "core/model/survey.h"

namespace kernelpad::cuda {

/// When a kernel, a copy or a memset ran, by the GPU's clock.
struct KernelInterval {
  enum class Kind { Kernel, Copy, Memset };

  quint64 startNanoseconds = 0;
  quint64 endNanoseconds = 0;
  Kind kind = Kind::Kernel;
  quint32 stream = 0;
};

/// CUPTI's record of when each kernel starts and ends. A process has one recording.
class Cupti {
 public:
  /// The newest one whose major version the driver supports. Of several, one that can read
  /// counters comes first.
  static std::optional<Cupti> find(int driverVersion, QList<SkippedLibrary>& skipped);

  const FoundLibrary& library() const { return library_; }
  const SharedLibrary& file() const { return file_; }

  enum class Watch {
    /// They run one at a time while this lasts.
    Kernels,
    /// Likewise, and with copies and memsets.
    AllWork,
    /// Kernels may overlap. Every block is instrumented, which slows a large grid by several per
    /// cent.
    OverlappingWork
  };
  tl::expected<void, Status> start(Watch watch = Watch::Kernels) const;
  /// The kernels that have ended since the last call, in order.
  tl::expected<std::vector<KernelInterval>, Status> collect() const;
  void stop(Watch watch = Watch::Kernels) const;

 private:
  tl::expected<void, Status> check(int code) const;

  FoundLibrary library_;
  SharedLibrary file_;
  int (*registerCallbacks_)(void*, void*) = nullptr;
  int (*enable_)(int) = nullptr;
  int (*disable_)(int) = nullptr;
  int (*flushAll_)(uint32_t) = nullptr;
  int (*nextRecord_)(uint8_t*, size_t, void**) = nullptr;
  /// Optional: Kernelpad's own table names the codes without it.
  int (*resultString_)(int, const char**) = nullptr;
};

}  // namespace kernelpad::cuda
