#pragma once

#include <QString>

/// Local variables that stand for what the compiler's debug information leaves out.
namespace kernelpad {

/// A pointer to a function's __shared__ variable, with its type and its scope. Its name is this, a
/// number, an underscore, and the name of that variable.
constexpr std::string_view kSharedMarkerPrefix = "__kernelpad_shared_";
/// A copy of a number among a device function's template parameters, whose name follows.
constexpr std::string_view kTemplateMarkerPrefix = "__kernelpad_template_";

/// Markers go on lines that are there already, so no line moves.
QString withDebugMarkers(const QString& text);

}  // namespace kernelpad
