#pragma once

#include <set>
#include <string>

#include "core/sim/code/instruction.h"

namespace kernelpad::sim {

/// Why an instruction cannot be simulated.
struct Refusal {
  std::string opcode;
  /// What it is a part of, such as "textures", where that is known.
  std::string feature;
  u32 site = 0;
};

/// A decoded kernel or device function.
struct Function {
  struct Callee {
    u32 index = 0;
    u32 site = 0;
  };

  std::vector<Instruction> code;
  std::vector<Row> constants;
  u32 registers = 1;
  /// The first registers carry values between basic blocks, and start as zero.
  u32 keptRegisters = 1;

  std::vector<Slot> parameters;
  std::vector<Slot> results;
  /// The function's part of the stack holds its parameters, those of its calls, then its locals.
  Slot locals;
  u64 stackBytes = 0;

  std::vector<Callee> callees;
  bool callsIndirectly = false;
  /// Indices into the program's shared variables.
  std::set<u32> sharedVariables;
  /// With one, the code is incomplete.
  std::optional<Refusal> refusal;
};

}  // namespace kernelpad::sim
