#pragma once

#include "core/engine/compile/cached_compile.h"
#include "core/engine/compile/case_builder.h"
#include "core/engine/compile/launch_preview.h"
#include "core/model/compilation.h"

namespace kernelpad {

struct Toolchain;
struct UnitBuilder;

/// Compiles files with the NVRTCs on this machine, or with nvcc where a request names it. It may
/// hang or crash with them, so only a worker or a test has one.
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
  Result<const cuda::Nvcc*> chooseNvcc(const Toolchain& toolchain, const DeviceInfo& device);
  void compileUnits(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                    const QByteArrayList& instances, Compilation& compilation);
  void compileWithNvcc(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& forNvrtc,
                       const cuda::Nvcc& nvcc, const QByteArrayList& instances,
                       Compilation& compilation);
  void noteFailure(const cuda::NvrtcOutput& output, Compilation& compilation);
  void build(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
             Compilation& compilation);
  void buildBare(const Task& request, const cuda::Nvrtc& nvrtc, const UnitBuilder& units,
                 const QByteArrayList& instances, Compilation& compilation);

  QList<cuda::Nvrtc> compilers_;
  /// Found when one is first wanted.
  QList<cuda::Nvcc> nvccs_;
  /// Set when nvcc stops for want of a header.
  bool nvccLackedHeader_ = false;
  CompilerSurvey survey_;
  CachedCompile kernels_;
  /// Of the file alone, when its template kernels cannot be instantiated as it launches them.
  CachedCompile uninstantiated_;
  CachedCompile harness_;
  CachedCompile harnessCheck_;
  CachedCompile support_;
  CachedCompile structs_;
  CaseBuilder cases_;
  LaunchPreview preview_;
};

}  // namespace kernelpad
