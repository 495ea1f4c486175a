#pragma once

#include <functional>

#include "core/engine/runtime/program_device.h"

namespace kernelpad::runtime {

/// The worker's client, as a running program has to do with it.
struct ProgramClient {
  std::function<void(const ProgramUpdate&)> tell;
  /// Readable when takeInput() may give something. An empty item ends the program's input.
  int inputDescriptor = -1;
  std::function<QByteArrayList()> takeInput;
};

using DeviceMaker = std::function<std::unique_ptr<ProgramDevice>(const ProgramSurroundings&)>;

/// Runs a program to its end, or to its time limit. It fails only if it cannot be started.
Result<void> runProgram(const ProgramRun& run, const ProgramClient& client,
                        const DeviceMaker& makeDevice);

}  // namespace kernelpad::runtime
