#pragma once

#include "core/engine/compile/translation_units.h"
#include "core/model/compilation.h"

namespace kernelpad {

/// If the file has `call` lines, this adds what nvcc is to build for them to the compilation, and
/// names the variables that they share with the kernels in the program. Nothing is built here.
void addCalls(const CompileRequest& request, const UnitBuilder& units,
              const QByteArrayList& harnessSymbols, const QByteArray& kernelsPtx, Program& program,
              Compilation& compilation);

}  // namespace kernelpad
