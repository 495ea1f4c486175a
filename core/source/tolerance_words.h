#pragma once

#include "core/source/lexer.h"

namespace kernelpad {

/// The index of the next `within`, `rtol`, `atol` or `ulps` of an `expect` line, or the size. The
/// last three may also be the user's names, and count only where no name could stand. `from` is
/// where an expression starts.
size_t findToleranceWord(Tokens tokens, size_t from);

}  // namespace kernelpad
