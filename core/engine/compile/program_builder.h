#pragma once

#include "core/base/files.h"
#include "core/model/program.h"
#include "core/source/experiment.h"
#include "core/source/source_set.h"

namespace kernelpad {

/// Describes an experiment for the device worker. The symbols answer nameExpressions() in the
/// user's unit and in the harness. The caller adds the images.
Program describeProgram(const SourceSet& sources, const Experiment& experiment,
                        const QByteArrayList& symbols, const QByteArrayList& harnessSymbols);

/// Adds what only the compiled code shows.
void describeCode(Program& program, const QByteArray& kernelsPtx, const QByteArray& harnessPtx);

/// The files that the lines load, as they are now. Each that is missing gets an error.
QList<FileStamp> findLoadedFiles(const SourceSet& sources, const Experiment& experiment,
                                 QList<Diagnostic>& diagnostics);

/// Gives each `buffer TYPE NAME[]` the dimensions of the file that it loads.
void takeSizesFromFiles(Experiment& experiment, const SourceSet& sources,
                        QList<Diagnostic>& diagnostics);

}  // namespace kernelpad
