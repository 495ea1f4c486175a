#pragma once

#include "resources/tracer/launch_calls.h"

/// Lets the worker read the device's memory before and after a launch. In between, other threads'
/// launches wait.
namespace kernelpad_tracer::capture {

void beforeLaunch(const LaunchCall& call);
void afterLaunch(const LaunchCall& call, int error);

}  // namespace kernelpad_tracer::capture
