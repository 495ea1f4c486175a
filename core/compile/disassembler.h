#pragma once

#include "core/base/problem.h"

namespace kernelpad {

/// A cubin's SASS, as nvdisasm lists it, perhaps with source lines. It waits for that program.
Result<QByteArray> disassemble(const QByteArray& cubin, bool withLines = false);

}  // namespace kernelpad
