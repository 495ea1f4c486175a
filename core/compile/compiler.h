#pragma once

#include "core/compile/cached_compile.h"
#include "core/compile/compilation.h"
#include "core/compile/launch_preview.h"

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
  Result<Compilation> tryCompile(const CompileRequest& request);
  void build(const CompileRequest& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
             Compilation& compilation);

  cuda::NvrtcOutput compileKernels(CompileJob job);

  QList<cuda::Nvrtc> compilers_;
  CompilerSurvey survey_;
  CachedCompile kernels_;
  CachedCompile harness_;
  CachedCompile harnessCheck_;
  CachedCompile support_;
  LaunchPreview preview_;
};

}  // namespace kernelpad
