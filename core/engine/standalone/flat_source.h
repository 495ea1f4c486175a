#pragma once

#include "core/source/device_code.h"

namespace kernelpad {

/// A file's device code as one text for nvcc: with its local headers written out, and without its
/// host code, its //> lines and its own definitions of tuned macros.
QByteArray flatSourceOf(const SourceSet& sources, const Experiment& experiment,
                        const DeviceCode& code);

}  // namespace kernelpad
