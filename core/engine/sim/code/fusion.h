#pragma once

#include "core/engine/sim/code/builder.h"

namespace kernelpad::sim {

/// PTX lets ptxas fuse a product and a sum that name no rounding, so that they round only once.
/// This does so where ptxas does:
/// - Every use of the product, also through a negation or a copy, is a sum or a difference in its
///   basic block.
/// - Of two products in one sum, one with a single use wins, and else the first.
/// - A product with several uses is fused into all of them or none.
///
/// Edges must already count instructions. The counts of instructions stay those of the PTX.
void fuseProducts(Builder& builder);

}  // namespace kernelpad::sim
