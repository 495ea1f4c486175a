#pragma once

#include "core/hardware/toolchain.h"
#include "core/source/device_code.h"

namespace kernelpad {

struct HintContext {
  const SourceSet& sources;
  const DeviceCode& code;
  const Target& target;
  const CompilerInfo& compiler;
};

/// Says what to do about the mistakes that beginners make most. Where the compiler's words would
/// mislead, because it never saw the host code, it rewrites them.
void addHints(QList<Diagnostic>& diagnostics, const HintContext& context);

}  // namespace kernelpad
