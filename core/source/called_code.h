#pragma once

#include <QSet>

#include "core/source/experiment.h"
#include "core/source/source_set.h"

/// What a file's `call` lines need of its //> lines and of its code.
namespace kernelpad {

/// Fills each call's CallInputs, once the built-in names are resolved.
void resolveCalls(Experiment& experiment, const SourceSet& sources);

/// The code that calls can reach. It goes by names alone, and leaves out only what nothing can use
/// without naming it. So it may keep too much, but not too little.
struct CalledSource {
  /// The declarations of the file itself that they cannot reach, in order.
  QList<SourceSpan> leftOut;
  /// Every name in the rest, and in the macros that it uses.
  QSet<QByteArray> names;
  /// The macros and tunes that only serve what is left out, or //> lines.
  QSet<QByteArray> idleMacros;
  /// The __device__, __constant__ and __managed__ variables among the rest that can change.
  QSet<QByteArray> variables;
};

CalledSource findCalledSource(const SourceSet& sources, const Experiment& experiment);

}  // namespace kernelpad
