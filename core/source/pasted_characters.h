#pragma once

#include "core/source/source_file.h"

namespace kernelpad {

/// One error, with its fix, for all the typographic characters that slides and PDFs leave in code
/// and in //> lines. Those in comments and strings do no harm.
std::optional<Diagnostic> findPastedCharacters(const SourceFile& file);

}  // namespace kernelpad
