#pragma once

#include "basics.h"

namespace kernelpad_runtime {

/// One end of a copy, with the block from malloc or new that it lies in.
wire::Side sideAt(const void* pointer, Size pitch = 0, Size slicePitch = 0);

// The stand-in and the tracer each define these two.

/// Whether to remember a block that the code at `caller` asks for.
bool watchesBlocksOf(Address caller);
/// Whether the pointer is CUDA's, so that giving it to free() has been reported instead.
bool reportsFreeOf(Address block);

}  // namespace kernelpad_runtime
