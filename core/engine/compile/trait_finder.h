#pragma once

#include "core/model/program.h"

namespace kernelpad {

/// Gives each launch the traits of its kernel. They stay at their defaults if the PTX is
/// unreadable. A kernel with no floating-point operations has in `outsideLoops` the kind of its
/// other work, which is None for plain integers.
void findTraits(Program& program, const QByteArray& ptx);

}  // namespace kernelpad
