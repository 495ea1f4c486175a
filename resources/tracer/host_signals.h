#pragma once

#include "resources/tracer/outlet.h"

/// The host's crashes, and its reads of what an asynchronous copy may still be writing.
namespace kernelpad_tracer {

void reportCrashes();
/// The runtime's function that this thread is in, or null.
extern thread_local const char* currentFunction;

/// Closes the first whole page of a copy's destination, if it has one.
void guardDestination(wire::Span destination, std::uint32_t correlation);
/// Before any call that may wait for a copy.
void openGuardedPages();

}  // namespace kernelpad_tracer
