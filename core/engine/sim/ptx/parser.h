#pragma once

#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

/// Throws SyntaxError. An instruction that it cannot read is only marked, as it may never run.
Module parse(std::string_view text);

}  // namespace kernelpad::sim::ptx
