#pragma once

#include <QFile>

#include "core/engine/cuda/nvrtc.h"

namespace kernelpad {

/// NVRTC's state after the headers that a unit starts with. Only the process that made it can use
/// it, so its file has no name, and goes with the process.
class PrecompiledHeaders {
 public:
  /// The part of `unit` that comes before the user's text, and `includes`. Units with equal
  /// preambles can share one PrecompiledHeaders. The user's headers are no part of it, because
  /// NVRTC would not notice that one had changed.
  static cuda::NvrtcInput preambleOf(const cuda::NvrtcInput& unit, const QByteArray& includes);
  /// Null if NVRTC cannot make them.
  static std::shared_ptr<const PrecompiledHeaders> make(const cuda::Nvrtc& nvrtc,
                                                        const cuda::NvrtcInput& preamble);

  /// `unit` has the preamble that these were made from.
  cuda::NvrtcOutput compile(const cuda::Nvrtc& nvrtc, const cuda::NvrtcInput& unit) const;

 private:
  cuda::NvrtcInput preamble_;
  QFile file_;
};

}  // namespace kernelpad
