#pragma once

#include "core/engine/sim/ptx/type.h"

namespace kernelpad::sim {

enum class Rounding : u8 { Nearest, Zero, Down, Up, NearestAway };

/// The modifiers of an arithmetic instruction.
struct Mode {
  Type type;
  /// The source type of a conversion, or the type of a dot product's second operand.
  Type from;
  Rounding rounding = Rounding::Nearest;
  bool flushSubnormals = false;
  bool saturate = false;
  bool relu = false;
  /// What would be infinite becomes the largest number.
  bool finite = false;
  /// What each operation makes of it is said beside the operation.
  u32 variant = 0;
};

/// The operands of one lane.
struct Operands {
  u64 a = 0;
  u64 b = 0;
  u64 c = 0;
  u64 d = 0;
};

using Scalar = u64 (*)(Operands, Mode);
using Inputs = std::array<const Row*, 4>;
/// Fills at least the lanes asked for. The result is none of the inputs.
using Operation = void (*)(const Inputs&, Mode, Mask, Row& result);

inline Operands operandsOf(const Inputs& in, int lane) {
  return {(*in[0])[lane], (*in[1])[lane], (*in[2])[lane], (*in[3])[lane]};
}

/// For cheap functions: a loop with no test in it, which the compiler can vectorise.
template <Scalar function>
void everyLane(const Inputs& in, Mode mode, Mask /*lanes*/, Row& result) {
  vectorised(
      [](const Inputs* inputs, const Mode* modifiers, u64* __restrict out) {
        const Inputs rows = *inputs;
        const Mode m = *modifiers;
        for (int lane = 0; lane < kLanes; ++lane) out[lane] = function(operandsOf(rows, lane), m);
      },
      &in, &mode, result.data());
}

template <Scalar function>
void activeLanes(const Inputs& in, Mode mode, Mask lanes, Row& result) {
  for (const int lane : Lanes(lanes)) result[lane] = function(operandsOf(in, lane), mode);
}

/// How undefined bits of the operands reach the result.
enum class Spread : u8 {
  /// Any undefined bit spoils all of the result.
  Whole,
  /// It spoils the bits from its own upwards, as in a sum.
  Upwards,
  /// It spoils its own position.
  Bitwise,
  And,
  Or,
  /// The third operand picks one of the first two.
  Select,
  /// Bits of the first operand are moved about, as the others direct.
  MovesOne,
  MovesTwo,
};

struct Arithmetic {
  Operation operation = nullptr;
  Spread spread = Spread::Whole;
};

/// A comparison holds if it has the bit for how its operands relate.
enum Relation : u8 { Less = 1, Equal = 2, Greater = 4, Unordered = 8 };

}  // namespace kernelpad::sim
