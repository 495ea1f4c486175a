#pragma once

namespace kernelpad {

/// The one place that states it: CMake reads this line.
constexpr const char* kVersion = "0.3.0";

}  // namespace kernelpad
