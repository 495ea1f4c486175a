#pragma once

#include "core/engine/sim/ptx/lexer.h"
#include "core/engine/sim/ptx/syntax.h"

namespace kernelpad::sim::ptx {

u64 readInteger(Lexer& lexer);
Term readOperand(Lexer& lexer);
/// Nested braces are flattened.
std::vector<Term> readInitialiser(Lexer& lexer);

}  // namespace kernelpad::sim::ptx
