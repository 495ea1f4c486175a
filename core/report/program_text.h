#pragma once

#include "core/model/execution.h"

/// The run of a whole program, for people and for scripts.
namespace kernelpad::phrases {

/// One sentence on how it went, or on what it is doing.
QString outcome(const Execution& execution);
/// With no file, one is put in `mainFile`. A kernel's fault is followed by a note at its launch.
QList<Diagnostic> asDiagnostics(const ProgramFault& fault, const QString& mainFile);
/// "Copy", "Launch" and so on.
QString kindOf(const ProgramEvent& event);
/// Its bytes, or its grid and block.
QString sizeOf(const ProgramEvent& event);
/// "host", "default" or the number.
QString streamOf(const ProgramEvent& event);
/// "3 launches, 2 copies of 8 MiB in all", or empty.
QString totalsOf(const Execution& execution);

}  // namespace kernelpad::phrases
