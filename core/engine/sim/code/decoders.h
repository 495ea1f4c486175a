#pragma once

#include "core/engine/sim/code/builder.h"

/// Each decoder emits the statement in hand if it is of its family, and says whether it was.
namespace kernelpad::sim {

using NamedDecoder = std::pair<std::string_view, void (*)(Opcode&, Builder&)>;

inline bool decodeByName(std::initializer_list<NamedDecoder> decoders, Opcode& opcode,
                         Builder& builder) {
  for (const auto& [name, decode] : decoders) {
    if (name != opcode.name()) continue;
    decode(opcode, builder);
    return true;
  }
  return false;
}

bool decodeArithmetic(Opcode& opcode, Builder& builder);
/// Moves, conversions and comparisons.
bool decodeData(Opcode& opcode, Builder& builder);
bool decodeMemory(Opcode& opcode, Builder& builder);
/// Branches, calls, barriers and warp collectives.
bool decodeControl(Opcode& opcode, Builder& builder);
bool decodeMatrix(Opcode& opcode, Builder& builder);
/// Clusters, mbarriers, bulk copies and wgmma. Some have older instructions' names, so try it
/// first.
bool decodeAsync(Opcode& opcode, Builder& builder);
void decodeWarpgroupProduct(Opcode& opcode, Builder& builder);
/// Adds a check before each read of what a wgmma may have written. Edges must count instructions.
void addChecksOfSums(Function& function, bool isKernel);
/// Textures and surfaces.
bool decodeImage(Opcode& opcode, Builder& builder);

/// `place` is its index among the module's functions.
Function decodeFunction(const ptx::Function& syntax, u32 place, const Symbols& symbols);

}  // namespace kernelpad::sim
