#pragma once

#include "core/source/experiment.h"
#include "core/source/source_set.h"

/// A `tune` line's macro takes the place of the file's own #define.
namespace kernelpad {

/// The tunes whose macros start at the file's own #define, so that the headers above may use those
/// names for other things. The rest are defined before the file.
QByteArrayList findLateTunes(const SourceSet& set, const Experiment& experiment);

/// The macro that holds a tune's value before the file.
QByteArray holderOfTune(const QByteArray& name, const QByteArrayList& lateTunes);

/// What stands in the place of a # line that sets a tune's macro. Absent for any other line.
std::optional<QByteArray> tunedLineFor(Tokens hashLine, const Experiment& experiment,
                                       const QByteArrayList& lateTunes);

}  // namespace kernelpad
