#pragma once

#include "resources/tracer/call_report.h"

namespace kernelpad_tracer {

/// How the tracer treats one of the CUDA runtime's functions.
struct RuntimeFunction {
  enum class Role {
    /// Only its failure is reported.
    Other,

    Launch,
    /// Work for the device, or a wait.
    Event,
    /// It makes or frees something, so it is reported even once events no longer are.
    Lifetime
  };

  Role role = Role::Other;
  /// Fills in the report from the call's parameters. Returns whether there is anything to report.
  bool (*describe)(const void* parameters, CallReport& report) = nullptr;
  /// Whether to report it before it is made too, since the program may not outlive it.
  bool (*isHarmful)(const void* parameters) = nullptr;
};

/// `name` has no suffix.
RuntimeFunction runtimeFunctionOf(std::string_view name);

/// After the runtime has asked the driver for a variable. It may ask for one of the two at a time,
/// and the other is then null.
void noteVariableLookup(const Address* address, const Size* bytes);
void forgetVariableLookup();

}  // namespace kernelpad_tracer
