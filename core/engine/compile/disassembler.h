#pragma once

#include "core/model/survey.h"

namespace kernelpad {

/// Every nvdisasm that runs here, with its CUDA version. It waits for each.
QList<FoundLibrary> findDisassemblers();

/// A cubin's SASS, perhaps with source lines, from the first nvdisasm that can read it. It waits
/// for that program.
Result<QByteArray> disassemble(const QByteArray& cubin, int capability, bool withLines = false);

}  // namespace kernelpad
