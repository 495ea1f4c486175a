#pragma once

#include "core/model/python_call.h"
#include "core/source/experiment.h"
#include "core/source/source_set.h"

/// python("FILE:FUNCTION", BUFFER, ...), as the value of an `expect` line.
namespace kernelpad {

struct PythonLine {
  /// As written.
  QString file;
  QString function;
  QList<Fragment> arguments;
};

/// Absent unless that is the whole of `value`. Any other use of the name is the user's own.
std::optional<PythonLine> pythonLineOf(const Fragment& value);

/// Finds a python("...") that is misspelt or out of place. `tokens` are an element's value.
std::optional<Mistake> findMisusedPython(Tokens tokens, bool onExpectLine);

/// The arguments that are not buffers or filled variables with values.
QList<Mistake> findUnfitArguments(const PythonLine& line, const Experiment& experiment);

/// Absent unless the value is a python(...). Its file is looked for as a loaded one is.
std::optional<PythonCall> pythonCallOf(const Fragment& value, const Experiment& experiment,
                                       const SourceSet& sources);

}  // namespace kernelpad
