#pragma once

#include "core/source/experiment.h"
#include "core/source/kernel_scanner.h"

namespace kernelpad {

/// The forms in which the user's text reaches the compiler.
///
/// Device code cannot launch a kernel, so it cannot have C++ pick an overload, deduce template
/// arguments or supply default ones. Where a `launch` line needs that, the kernel gets a selector:
/// a __device__ function with the same parameters, put straight after it, whose return type names
/// it.
class SourceRewrite {
 public:
  /// `file` holds only device code.
  SourceRewrite(SourceFile file, const Experiment& experiment);

  const SourceFile& file() const { return file_; }

  /// The file with every line and column in place.
  QByteArray whole(bool withSelectors) const;

  /// The file without comments, layout or kernel bodies: the same while only those are edited.
  QByteArray skeleton() const;

  /// The launch's kernel with its selector's name put in, if it has one.
  std::optional<QByteArray> selectorFor(const LaunchLine& launch) const;

 private:
  QByteArray selectorAfter(const ScannedKernel& kernel) const;

  SourceFile file_;
  QList<ScannedKernel> kernels_;
  /// The names of the kernels that get selectors.
  QByteArrayList selected_;
};

}  // namespace kernelpad
