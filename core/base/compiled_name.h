#pragma once

#include <QString>

namespace kernelpad {

/// A path as NVRTC is told it, and so as its log, its PTX and `__FILE__` have it. ptxas cannot read
/// a quote in a path, and a backslash or a control character would not come back from every tool,
/// so each of those is spelt out, as in "a(U+0022)b.cu".
QString compiledNameOf(const QString& path);
QString pathOfCompiledName(const QString& name);

}  // namespace kernelpad
