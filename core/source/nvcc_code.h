#pragma once

#include "core/source/device_code.h"

namespace kernelpad {

enum class HostCode {
  /// The file as nvcc would read it by itself.
  Kept,
  /// For a file whose host code needs a header that this machine lacks.
  SetAside
};

/// What nvcc is given in place of `forNvrtc`. It too has every line.
DeviceCode codeForNvcc(const SourceSet& set, const Experiment& experiment,
                       const DeviceCode& forNvrtc, HostCode hostCode);

}  // namespace kernelpad
