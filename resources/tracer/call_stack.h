#pragma once

#include "resources/tracer/outlet.h"

namespace kernelpad_tracer {

/// It allocates nothing, so a signal handler may call it.
wire::Frames unwoundFrames();
/// The same, but quick for a call that this thread has made before.
wire::Frames callerFrames();
/// Whether a library other than the driver and CUPTI stands between the program and the tracer.
bool passesThroughLibrary(const wire::Frames& frames);

}  // namespace kernelpad_tracer
