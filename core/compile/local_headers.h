#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// A hash of every header that the file can reach beside itself or in `includeFolders`, so that a
/// cached compile is never served stale. Absent where a macro names a header.
std::optional<QByteArray> hashLocalHeaders(const SourceFile& file,
                                           const QStringList& includeFolders);

}  // namespace kernelpad
