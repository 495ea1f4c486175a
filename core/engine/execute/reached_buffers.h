#pragma once

#include <QSet>

#include "core/engine/execute/buffer_search.h"

namespace kernelpad {

/// The buffers that the workload has a pointer into, by their places in Program::storage. The
/// pointer may be an argument, a filled variable, or an element of another such buffer.
Attempt<QSet<qsizetype>> reachedBuffers(Workspace& workspace, BufferSearch& search,
                                        const Workload& workload);

}  // namespace kernelpad
