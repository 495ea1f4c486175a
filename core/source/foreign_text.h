#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// An error for the first sign that code was saved or copied together with what held it, such as a
/// notebook, a web page or a listing's line numbers. No C++ has any of these signs, and the
/// compiler's own errors for them do not name the cause.
std::optional<Diagnostic> findForeignText(const SourceFile& file);

}  // namespace kernelpad
