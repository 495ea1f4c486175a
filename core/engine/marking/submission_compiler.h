#pragma once

#include <map>

#include "core/engine/compile/cached_compile.h"
#include "core/engine/marking/kernel_matching.h"
#include "core/model/examination.h"
#include "core/source/submission_files.h"

namespace kernelpad {

/// A submission's kernels, with nothing of the exercise's but its options and tuned values.
struct SubmittedKernels {
  /// As in an Examination. The rest is empty unless both are.
  std::optional<Diagnostic> refusal;
  QList<Diagnostic> errors;
  /// With the simulator's annotations.
  QByteArray ptx;
  SymbolMap symbols;
  QByteArrayList variables;

  bool ok() const { return !refusal && errors.isEmpty(); }
};

/// Compiles submissions with NVRTC, which then reads no file but CUDA's own headers. Those all come
/// before the submission's text, so that none of its macros can steer them.
class SubmissionCompiler {
 public:
  SubmissionCompiler();

  /// Call it before the others, for each exercise in turn.
  Result<void> setExercise(const CompiledExercise& exercise);
  tl::expected<SubmissionFiles, Diagnostic> read(const Submission& submission) const;
  SubmittedKernels compile(const SubmissionFiles& files, bool secondPass);

 private:
  SubmittedKernels compileDeviceCode(const SubmissionFiles& files, bool secondPass);

  QList<cuda::Nvrtc> compilers_;
  CompiledExercise exercise_;
  QStringList courseFolders_;
  /// One of `compilers_`.
  const cuda::Nvrtc* nvrtc_ = nullptr;
  Target target_;
  /// By pass and by the headers that are included, so that each set is precompiled only once.
  std::map<std::pair<bool, QByteArray>, CachedCompile> caches_;
};

}  // namespace kernelpad
