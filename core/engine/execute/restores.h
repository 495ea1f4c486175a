#pragma once

#include "core/engine/execute/workspace.h"

namespace kernelpad {

/// The copies after which a variant runs again as it did the first time. They cover the buffers and
/// variables that it has changed and may read, so call it after the variant has run.
Attempt<QList<Restore>> restoresFor(Workspace& workspace, qsizetype variant, CacheState cache);

}  // namespace kernelpad
