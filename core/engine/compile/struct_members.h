#pragma once

#include "core/engine/compile/cached_compile.h"
#include "core/engine/compile/translation_units.h"
#include "core/model/program.h"

namespace kernelpad {

/// Gives each storage of structs its members. C++ cannot list them, so they are read from the debug
/// information of a small unit, which is compiled only if the harness met a struct.
///
/// Returns an error for each `expect` line on a struct that is more than numbers.
QList<Diagnostic> describeStructs(Program& program, const UnitBuilder& units, CompileJob harnessJob,
                                  const QByteArray& harnessPtx, CachedCompile& cache);

}  // namespace kernelpad
