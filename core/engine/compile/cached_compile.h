#pragma once

#include <future>

#include "core/engine/compile/precompiled_headers.h"
#include "core/engine/cuda/nvcc.h"

namespace kernelpad {

/// One compile, with all that its output depends on.
struct CompileJob {
  /// Not owned.
  const cuda::Nvrtc* nvrtc = nullptr;
  cuda::NvrtcInput input;
  /// False if the compiler reads a header of the user's from disk, which may have changed.
  bool repeatable = true;
  /// As DeviceCode has them.
  QByteArray leadingIncludes;
  /// Unless it is null, it does the compile. Not owned.
  const cuda::Nvcc* nvcc = nullptr;

  cuda::NvrtcOutput compile() const {
    return nvcc != nullptr ? nvcc->compile(input) : nvrtc->compile(input);
  }
};

/// The last compile of one unit. A new one runs on a thread of its own.
class CachedCompile {
 public:
  using Output = std::shared_future<cuda::NvrtcOutput>;

  Output start(const CompileJob& job) { return launch(job, std::launch::async); }
  /// On the calling thread, unless the output is there already.
  const cuda::NvrtcOutput& run(const CompileJob& job);
  bool hasFinished(const CompileJob& job) const { return holds(job) && !busy(); }
  bool busy() const;
  /// Starts to precompile the last job's headers, if they have been compiled twice or `eagerly`.
  void prepareForMore(bool eagerly);
  /// From now on it uses the other's precompiled headers, wherever they fit.
  void shareHeadersOf(const CachedCompile& other);

 private:
  bool holds(const CompileJob& job) const;
  Output launch(const CompileJob& job, std::launch policy);

  CompileJob job_;
  Output output_;
  cuda::NvrtcInput preamble_;
  int compilesOfPreamble_ = 0;
  std::shared_future<std::shared_ptr<const PrecompiledHeaders>> headers_;
};

}  // namespace kernelpad
