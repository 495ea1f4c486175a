#pragma once

#include <future>

#include "core/compile/compilation.h"
#include "core/cuda/nvrtc.h"

namespace kernelpad {

struct UnitBuilder;

/// Compiles files with the NVRTCs on this machine. It may hang or crash with them, so only a
/// worker or a test has one.
class Compiler {
 public:
  Compiler();

  const CompilerSurvey& survey() const { return survey_; }
  Compilation compile(const CompileRequest& request);

 private:
  /// The last compile of a unit that seldom changes. A new one runs on a thread of its own.
  class CachedCompile {
   public:
    /// `key` stands for whatever else the output depends on; without one, nothing is reused.
    std::shared_future<cuda::NvrtcOutput> start(const cuda::Nvrtc& nvrtc,
                                                const cuda::NvrtcInput& input,
                                                const std::optional<QByteArray>& key);

   private:
    const cuda::Nvrtc* nvrtc_ = nullptr;
    cuda::NvrtcInput input_;
    std::optional<QByteArray> key_;
    std::shared_future<cuda::NvrtcOutput> output_;
  };

  Result<Compilation> tryCompile(const CompileRequest& request);
  void build(const CompileRequest& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
             Compilation& compilation);

  QList<cuda::Nvrtc> compilers_;
  CompilerSurvey survey_;
  CachedCompile harness_;
  CachedCompile support_;
};

}  // namespace kernelpad
