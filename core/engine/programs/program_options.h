#pragma once

#include "core/source/experiment.h"

namespace kernelpad {

/// The //> lines that hold for a whole program. The rest are an experiment's, and are passed over.
struct ProgramLines {
  /// Only its options are set.
  Experiment experiment;
  QStringList allowedRaces;
};

/// Adds those of one file.
void readProgramLines(const SourceFile& file, ProgramLines& lines, QList<Diagnostic>& diagnostics);

}  // namespace kernelpad
