#pragma once

#include <optional>
#include <string_view>

#include "core/engine/sim/base/lanes.h"

namespace kernelpad::sim {

/// A PTX type such as .s32 or .bf16x2.
struct Type {
  enum class Kind : u8 {
    Bits,
    Unsigned,
    Signed,
    Predicate,
    Float,
    BrainFloat,
    TensorFloat,
    E4M3,
    E5M2
  };

  Kind kind = Kind::Bits;
  /// Of one value.
  u8 bits = 64;
  /// How many values are packed side by side.
  u8 count = 1;

  constexpr bool operator==(const Type&) const = default;
  constexpr bool isFloat() const { return kind >= Kind::Float; }
  constexpr bool isSigned() const { return kind == Kind::Signed; }
  constexpr int width() const { return bits * count; }
  constexpr int bytes() const { return (width() + 7) / 8; }
  constexpr u64 mask() const { return lowBits(bits); }
  constexpr u64 topBit() const { return u64{1} << (bits - 1); }

  /// The value's low bits, widened by the type's signedness.
  constexpr u64 extend(u64 value) const {
    const u64 sign = isSigned() ? topBit() : 0;
    return ((value & mask()) ^ sign) - sign;
  }
};

constexpr Type kPredicate{Type::Kind::Predicate, 1};
constexpr Type kU32{Type::Kind::Unsigned, 32};
constexpr Type kS32{Type::Kind::Signed, 32};
constexpr Type kU64{Type::Kind::Unsigned, 64};
constexpr Type kF16{Type::Kind::Float, 16};
constexpr Type kF32{Type::Kind::Float, 32};
constexpr Type kF64{Type::Kind::Float, 64};

/// Takes the name without its dot.
std::optional<Type> typeNamed(std::string_view name);

enum class Space : u8 { Generic, Global, Constant, Shared, Local, Parameter, Register, Other };

std::optional<Space> spaceNamed(std::string_view name);

}  // namespace kernelpad::sim
