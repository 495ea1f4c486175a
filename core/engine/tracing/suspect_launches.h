#pragma once

#include "core/engine/tracing/gpu_buffers.h"

namespace kernelpad::tracing {

/// The launches that the host has not waited for. A GPU tells of a kernel's fault only in some
/// later call, and never says which kernel it was.
class SuspectLaunches {
 public:
  SuspectLaunches(runtime::ProgramLog& log, GpuBuffers& buffers) : log_(log), buffers_(buffers) {}

  /// `kernel` is empty for a graph. `strays` are the addresses in its arguments that CUDA does not
  /// know.
  void add(const Caller& caller, const QString& kernel, const std::vector<records::Target>& strays);
  /// Absent for all streams.
  void afterWaitFor(std::optional<wire::Address> stream);
  /// `noticer` is the call that failed with `error`. Only the first fault is reported.
  void reportFault(const Caller& noticer, int error, const QString& words);

 private:
  struct Suspect {
    Caller caller;
    QString kernel;
    std::optional<records::Target> hostPointer;
    /// The error to report if it was given a buffer that had been freed.
    std::optional<ProgramFault> useAfterFree;
  };

  runtime::ProgramLog& log_;
  GpuBuffers& buffers_;
  /// One for each line and stream, the latest last.
  std::vector<Suspect> suspects_;
  bool reported_ = false;
};

}  // namespace kernelpad::tracing
