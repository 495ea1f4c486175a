#pragma once

#include "resources/tracer/outlet.h"

namespace kernelpad_tracer {

/// From now on, the worker is told where this process crashes or runs out of time.
void reportCrashes();
/// The runtime's function that this thread is in, or null.
extern thread_local const char* currentFunction;

}  // namespace kernelpad_tracer
