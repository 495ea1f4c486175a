#pragma once

#include "core/engine/standalone/standalone.h"

namespace kernelpad {

/// The lines of host code that declare a texture, a surface or a tensor map.
QStringList codeOfView(const StandaloneSubject& subject, qsizetype view);

/// The lines of host code that run one variant on the bench.
QStringList codeOfVariant(const StandaloneSubject& subject, qsizetype variant);

}  // namespace kernelpad
