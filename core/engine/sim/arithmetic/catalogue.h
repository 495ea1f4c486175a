#pragma once

#include <span>

#include "core/engine/sim/arithmetic/operation.h"

/// The operations, under PTX's names with the modifiers that choose between them: "mul.hi".
/// A name in angle brackets is a part of an instruction. An unknown name gives a null operation.
namespace kernelpad::sim {

struct NamedArithmetic {
  std::string_view name;
  Arithmetic arithmetic;
};

inline Arithmetic findArithmetic(std::span<const NamedArithmetic> table, std::string_view name) {
  for (const NamedArithmetic& entry : table)
    if (entry.name == name) return entry.arithmetic;
  return {};
}

Arithmetic integerArithmetic(std::string_view name);
/// Logic, shifts and bit fields.
Arithmetic bitArithmetic(std::string_view name);
/// Correctly rounded operations on .f32 and .f64, which follow the host's rounding mode.
Arithmetic hostArithmetic(std::string_view name, Mode mode);
/// The other operations on floating-point values of any width, packed or not.
Arithmetic floatArithmetic(std::string_view name);
/// From Mode::from to Mode::type. A variant of 1 rounds to a whole number.
Arithmetic conversion(Mode mode);
/// The value that an atomic leaves, given the old one and its operands. Null if unknown.
Scalar atomicUpdate(std::string_view name, Type type);

}  // namespace kernelpad::sim
