#pragma once

#include "core/engine/compile/cached_compile.h"
#include "core/engine/compile/launch_preview.h"
#include "core/model/compilation.h"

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

  void buildBare(const CompileRequest& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                 const QByteArrayList& instances, Compilation& compilation);

  QList<cuda::Nvrtc> compilers_;
  CompilerSurvey survey_;
  CachedCompile kernels_;
  /// Of the file alone, when its template kernels cannot be instantiated as it launches them.
  CachedCompile uninstantiated_;
  CachedCompile harness_;
  CachedCompile harnessCheck_;
  CachedCompile support_;
  LaunchPreview preview_;
};

}  // namespace kernelpad
