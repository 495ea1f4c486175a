#pragma once

#include "core/run/program.h"
#include "core/source/experiment.h"

namespace kernelpad {

/// Describes an experiment for the device worker. The symbols answer nameExpressions() in the
/// user's unit and in the harness. The caller adds the images.
Program describeProgram(const SourceFile& file, const Experiment& experiment,
                        const QByteArrayList& symbols, const QByteArrayList& harnessSymbols);

}  // namespace kernelpad
