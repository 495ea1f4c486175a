#pragma once

#include "resources/tracer/libraries.h"

/// CUPTI's record of what the GPU did, and when.
namespace kernelpad_tracer::activity {

void start();
void stop();
/// Reports what has finished. With `atExit`, that is all that ever will have.
void flush(bool atExit);
/// How many kernels, copies and fills have been reported.
Size count();

}  // namespace kernelpad_tracer::activity
