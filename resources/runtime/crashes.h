#pragma once

#include <csignal>

#include "basics.h"

namespace kernelpad_runtime {

/// For each signal that a crash raises, and for SIGXCPU, which stands for the time limit.
void handleCrashesWith(void (*handler)(int, siginfo_t*, void*));

/// `frames` are the handler's callers, and become those of the instruction that crashed.
wire::Crash crashOf(const siginfo_t& details, const void* context, wire::Frames& frames);

/// Lets the signal end the program, once the handler has returned.
void dieOf(int signal);

}  // namespace kernelpad_runtime
