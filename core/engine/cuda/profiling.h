#pragma once

#include <functional>

#include "core/base/problem.h"
#include "core/engine/cuda/shared_library.h"

/// What CUPTI's three ways of reading counters have in common.
namespace kernelpad::cuda {

/// Does some work on the GPU, and waits for it.
using GpuWork = std::function<Result<void>()>;

/// CUPTI's functions for profiling. Each takes one struct, which starts with its own size.
class ProfilingCalls {
 public:
  explicit ProfilingCalls(SharedLibrary library) : library_(std::move(library)) {}

  /// It has the range profiler, which is the newest of what Kernelpad needs.
  bool isRecent() const { return library_.optional("cuptiRangeProfilerEnable").address != nullptr; }
  /// Loads what CUPTI needs beside itself. It needs no GPU.
  Result<void> load() const;
  /// Likewise, and attaches CUPTI to the driver.
  Result<void> start() const;
  /// A failure, or a CUPTI that lacks the function, is told in the user's terms, with its remedy.
  Result<void> operator()(const char* function, void* parameters) const;

 private:
  SharedLibrary library_;
};

/// For a CUPTI that is missing or too old.
QString cuptiRemedy();
/// For a collection that reports success and has no figures.
Problem emptyCollection();
/// Judges by the text of the driver's `params` file and of this process's `status` file, either of
/// which may be empty.
std::optional<Problem> whyCountersAreForbidden(const QByteArray& driverParameters,
                                               const QByteArray& processStatus);

}  // namespace kernelpad::cuda
