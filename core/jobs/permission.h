#pragma once

#include "core/base/problem.h"
#include "core/model/request.h"

/// Host code can do whatever the user can, so it runs only with RunSettings::hostCode. `kpad` sets
/// that for --host, and the window for a file in a trusted folder. A DeviceClient checks every run.
namespace kernelpad {

/// The first line that needs it, as in "Line 7 runs reference.py:softmax". Empty if none does.
QString hostCodeIn(const Program& program);

Result<void> checkPermission(const Program& program, const RunSettings& settings);
/// Whether that is what the problem comes from.
bool lacksPermission(const Problem& problem);

/// For a run that nobody asked for, and whose verdict is not shown: the buffers that Python would
/// check go unchecked.
Program withoutPython(Program program);

}  // namespace kernelpad
