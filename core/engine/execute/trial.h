#pragma once

#include <QElapsedTimer>

#include "core/engine/execute/workspace.h"

/// Timing the variants of a workspace.
namespace kernelpad {

inline double millisecondsOn(const QElapsedTimer& timer) {
  return static_cast<double>(timer.nsecsElapsed()) / 1e6;
}

/// Call it after the variant has run, so that it knows which buffers need restoring.
Attempt<Trial> trialOf(Workspace& workspace, qsizetype variant, const RunSettings& settings);

/// One side of a comparison.
struct ComparedSide {
  Workspace& workspace;
  Trial trial;
};

/// Times the two in turn until the outcome is clear, or `goesOn`, which is called after each turn,
/// is false.
Attempt<Comparison> timeInTurn(ComparedSide own, ComparedSide baseline,
                               const std::function<bool()>& goesOn);

}  // namespace kernelpad
