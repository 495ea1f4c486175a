#pragma once

#include "core/engine/compile/directive_code.h"
#include "core/engine/cuda/nvcc.h"
#include "core/hardware/toolchain.h"
#include "core/source/device_code.h"

namespace kernelpad {

/// One input for a compiler, with the way back from its diagnostics to the user's file.
struct TranslationUnit {
  cuda::NvrtcInput input;
  QList<Origin> origins;
  QList<NameExpression> names;
  /// The log repeats lines as the preprocessor left them, so its carets are not the file's.
  bool preprocessed = false;
};

/// Makes the units of one compile. It keeps references to all that it is given.
struct UnitBuilder {
  const SourceSet& sources;
  const Experiment& experiment;
  const DeviceCode& code;
  const SourceRewrite& rewrite;
  const CompilerInfo& compiler;
  const Target& target;
  bool simulated;
  /// Unless it is null, the units are for it, and `code` is codeForNvcc()'s. Support is always
  /// NVRTC's.
  const cuda::Nvcc* nvcc = nullptr;
  bool forDebugger = false;

  const SourceFile& file() const { return sources.sources()[0].file; }
  /// The compiler has to read a header of the user's itself.
  bool readsFromDisk() const { return !sources.included(Include::Kind::Opaque).isEmpty(); }

  /// The user's file. Without bindings, its //> lines can neither break it nor instantiate a
  /// kernel.
  TranslationUnit kernels(bool withBindings) const;
  /// The user's file, with these template kernels instantiated.
  TranslationUnit kernels(const QByteArrayList& instances) const;
  TranslationUnit harness() const;
  /// The `where` lines of each combination. The user's code can be there for only one.
  TranslationUnit conditions(const QList<Experiment>& combinations, bool withCode) const;
  cuda::NvrtcInput support() const;
  /// The same unit, taken no further than its diagnostics need.
  cuda::NvrtcInput frontEndOnly(cuda::NvrtcInput input) const;
};

/// Makes ptxas print each kernel's resources, at the price of some of its errors.
constexpr const char* kVerbosePtxas = "--ptxas-options=-v";

}  // namespace kernelpad
