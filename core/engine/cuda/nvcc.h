#pragma once

#include "core/engine/cuda/nvrtc.h"
#include "core/engine/cuda/scratch_folder.h"

namespace kernelpad::cuda {

/// With --device-debug, each turns off the few passes that still run: those that inline calls, put
/// variables in registers and drop unused values. NVIDIA documents neither.
constexpr const char* kNvrtcKeepsVariables = "-Xnvvm=-disable-allopts";
constexpr const char* kNvccKeepsVariables = "-Xcicc=-disable-allopts";

/// One nvcc, which takes and gives what NVRTC does. It runs nothing that it compiles. Any thread
/// may compile with it.
///
/// nvcc pastes its arguments into shell commands. So the source and its headers get names of
/// Kernelpad's own, and include folders reach the preprocessor in a file.
class Nvcc {
 public:
  /// Every nvcc that answers, best first.
  static QList<Nvcc> findAll(QList<SkippedLibrary>& skipped);
  /// The path of the compiler that nvcc preprocesses with, or empty.
  static QString findHostCompiler();

  /// It has no include folders: nvcc knows its own.
  const CompilerInfo& info() const { return info_; }
  /// The options are in NVRTC's long spelling. A failure that says nothing of the input has the
  /// code kCannotWork.
  NvrtcOutput compile(const NvrtcInput& input) const;

  /// Compiles host code too, into kObjectName in `folder`. The input's name is its file's there,
  /// whose extension gives the language, and its source has its own #line.
  NvrtcOutput compileObject(const ScratchFolder& folder, const NvrtcInput& input) const;
  /// Runs nvcc, or one of the host compiler's tools, with what they need of the environment.
  static Result<ScratchFolder::Outcome> runTool(const ScratchFolder& folder, const QString& program,
                                                const QStringList& arguments);

  static constexpr const char* kObjectName = "unit.o";
  /// The option for a folder that __FILE__ leaves out.
  static constexpr const char* kShortFolder = "--short-folder=";
  static constexpr int kCannotWork = -1;
  /// The option for the file's own folder, which only an #include with quotes searches.
  static constexpr const char* kOwnFolder = "--own-folder=";
  /// Starts the names of the kernels that stand for name expressions. Only -G leaves them in.
  static constexpr const char* kProbePrefix = "__kp_name_";

 private:
  Result<NvrtcOutput> tryCompile(const NvrtcInput& input) const;
  Result<NvrtcOutput> tryCompileObject(const ScratchFolder& folder, const NvrtcInput& input) const;

  CompilerInfo info_;
};

}  // namespace kernelpad::cuda
