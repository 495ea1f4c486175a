#pragma once

#include "connection.h"

namespace kernelpad_runtime {

/// One end of a copy, with the block from malloc or new that it lies in.
wire::Side sideAt(const void* pointer, Size pitch = 0, Size slicePitch = 0);

}  // namespace kernelpad_runtime
