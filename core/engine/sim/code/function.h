#pragma once

#include <map>
#include <set>
#include <string>

#include "core/engine/sim/code/instruction.h"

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

  /// Among the module's functions.
  u32 index = 0;
  std::vector<Instruction> code;
  std::vector<Row> constants;
  u32 registers = 1;
  /// The first registers carry values between basic blocks, and start as zero.
  u32 keptRegisters = 1;

  std::vector<Slot> parameters;
  std::vector<Slot> results;
  /// The function's part of the stack holds its parameters, those of its calls, then its locals.
  Slot locals;
  /// Where among those the compiler keeps the source's variables.
  u64 depotOffset = 0;
  u64 stackBytes = 0;
  /// What a call of it takes of a GPU's stack, where most of this is in registers. 0 if unknown.
  u64 gpuFrameBytes = 0;
  /// In the second pass: the source variables among its locals, by their numbers.
  std::map<u32, Slot> variables;

  std::vector<Callee> callees;
  bool callsIndirectly = false;
  /// It uses clusters, mbarriers, bulk copies or wgmma.
  bool asynchronous = false;
  /// It asks for the workspace of a cooperative launch.
  bool syncsGrid = false;
  /// By their indices in the program: the constants that hold their addresses.
  std::map<u32, Operand> sharedVariables;
  /// With one, the code is incomplete.
  std::optional<Refusal> refusal;
};

}  // namespace kernelpad::sim
