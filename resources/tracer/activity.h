#pragma once

#include "resources/tracer/libraries.h"

/// CUPTI's record of what the GPU did, and when.
namespace kernelpad_tracer::activity {

void start();
void stop();
/// Reports what has finished.
void flush();
/// Likewise, as the process ends.
records::Ended finish();
/// How many kernels, copies and fills have been reported.
Size count();
/// An estimate of how much longer those kernels took for being timed.
double secondsAdded();

}  // namespace kernelpad_tracer::activity
