#pragma once

#include "core/compile/directive_code.h"
#include "core/cuda/nvrtc.h"
#include "core/hardware/target.h"

namespace kernelpad {

/// One input for NVRTC, with the way back from its diagnostics to the user's file.
struct TranslationUnit {
  cuda::NvrtcInput input;
  QList<Origin> origins;
  QList<NameExpression> names;
};

/// Makes the units of one compile. It keeps references to all that it is given.
struct UnitBuilder {
  const SourceFile& file;
  const Experiment& experiment;
  const SourceRewrite& rewrite;
  const CompilerInfo& compiler;
  const Target& target;
  /// Absolute.
  const QStringList& includeFolders;
  bool simulated;

  /// The user's file. Without bindings, its //> lines can neither break it nor instantiate a
  /// kernel.
  TranslationUnit kernels(bool withBindings) const;
  TranslationUnit harness() const;
  cuda::NvrtcInput support() const;
  /// The same unit, taken no further than its diagnostics need.
  cuda::NvrtcInput frontEndOnly(cuda::NvrtcInput input) const;
};

/// Makes ptxas print each kernel's resources, at the price of some of its errors.
constexpr const char* kVerbosePtxas = "--ptxas-options=-v";

}  // namespace kernelpad
