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
/// A kernel's name, cut to fit a table.
QString shortened(const QString& name);
/// These three are empty in the simulator.
QString startOf(const ProgramEvent& event);
QString durationOf(const ProgramEvent& event);
/// How much of the GPU's time went to kernels, copies and gaps.
QString sharesOf(const Execution& execution);
/// Sentences with the counts of launches and copies, and on a GPU those shares. It may be empty.
QString summaryOf(const Execution& execution);

}  // namespace kernelpad::phrases
