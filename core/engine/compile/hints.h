#pragma once

#include "core/engine/compile/translation_units.h"

namespace kernelpad {

/// Says what to do about the mistakes that beginners make most. Where the compiler's words would
/// mislead, because it never saw the host code, it rewrites them.
void addHints(QList<Diagnostic>& diagnostics, const UnitBuilder& units);

}  // namespace kernelpad
