#pragma once

#include "core/model/program.h"

namespace kernelpad {

/// Gives each launch the traits of its kernel. They stay at their defaults if the PTX is
/// unreadable.
void findTraits(Program& program, const QByteArray& ptx);

}  // namespace kernelpad
