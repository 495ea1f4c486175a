#pragma once

#include "core/model/result.h"

namespace kernelpad {

/// What did the variant's work, by the instructions that a GPU counted. `compiled` is what its PTX
/// shows, and is the answer where there are no such counts.
Arithmetic executedArithmetic(const VariantResult& variant, Arithmetic compiled, int capability);

}  // namespace kernelpad
