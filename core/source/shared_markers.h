#pragma once

#include <QString>

namespace kernelpad {

/// A marker's name is this, a number, an underscore, and the name of its variable.
constexpr std::string_view kSharedMarkerPrefix = "__kernelpad_shared_";

/// NVRTC's debug information leaves out the __shared__ variables of functions. So each gets a
/// marker on its own line: a local pointer to it, which has its type and its scope.
QString withSharedMarkers(const QString& text);

}  // namespace kernelpad
