#pragma once

#include "core/base/problem.h"
#include "core/model/request.h"

/// Host code can do whatever the user can, so it runs only with RunSettings::hostCode. `kpad` sets
/// that for --host, and the window for a file in a trusted folder. A DeviceClient checks every run,
/// and a worker checks again before it loads the code of a `call` line.
namespace kernelpad {

/// The first line that needs it, as in "Line 7 runs reference.py:softmax". Empty if none does.
QString hostCodeIn(const Program& program);

/// Its problem has `lacksPermission` set.
Result<void> checkPermission(const Program& program, const RunSettings& settings);

/// For a run that nobody asked for, and whose verdict is not shown: the buffers that Python would
/// check go unchecked.
Program withoutPython(Program program);

}  // namespace kernelpad
