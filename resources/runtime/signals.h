#pragma once

namespace kernelpad_runtime {

/// From here on the worker hears where the program crashes, and where it is when its time is up.
void catchSignals();

}  // namespace kernelpad_runtime
