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
  /// Whether the `where` lines let each list of further assignments through. It is empty if they
  /// cannot be worked out.
  QList<bool> admit(const CompileRequest& request, const QList<QStringList>& combinations);
  ExportedProgram exportProgram(CompileRequest request);

 private:
  struct Task : CompileRequest {
    /// Unless it is null, it is called in place of compiling the file.
    std::function<void(const cuda::Nvrtc&, const UnitBuilder&)> instead;
    /// Unless it is null, it gets the file as a program for nvcc.
    QString* exported = nullptr;

    bool asksWhetherItRuns() const { return goal != CompileGoal::Code || exported != nullptr; }
  };

  Compilation carryOut(const Task& request);
  Result<Compilation> tryCompile(const Task& request);
  void build(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
             Compilation& compilation);
  void buildBare(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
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
