#pragma once

#include "resources/tracer/outlet.h"

/// CUPTI's calls before and after each of the program's own.
namespace kernelpad_tracer::callbacks {

void offerLaunches();
void reportCalls();
/// This thread is at the <<<...>>> of its next launch.
void noticeLaunch();
/// How many of those were events.
Size eventCount();
/// From now on, only allocations, frees and failures are reported.
void leaveEventsAlone();

}  // namespace kernelpad_tracer::callbacks
