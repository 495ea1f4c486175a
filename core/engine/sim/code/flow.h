#pragma once

#include "core/engine/sim/code/instruction.h"

namespace kernelpad::sim {

/// Ranks basic blocks so that each comes after all that lead to it, and all of a loop comes before
/// what follows it. An edge has its target's rank, but a loop's back edge ranks last in the loop.
/// Running the lanes of lowest rank first then makes them wait for each other wherever paths join.
/// Also marks the loads that may be waiting for a flag. False if the code is too large.
bool rankEdges(std::vector<Instruction>& code);

/// Whether control can pass from one instruction to another within the function.
bool reaches(const std::vector<Instruction>& code, size_t from, size_t to);

}  // namespace kernelpad::sim
