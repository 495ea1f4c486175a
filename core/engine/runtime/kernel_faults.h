#pragma once

#include "core/engine/runtime/unfinished_writes.h"

namespace kernelpad::runtime {

/// A launch of a program's, for explaining what the simulator found in it.
struct FaultedLaunch {
  const Caller& caller;
  const Launch& launch;
  /// The kernel's, and that of its .cu file.
  QString name;
  QString file;
};

/// For a launch whose argument, of so many bytes, leads to the host's memory.
QString hostArgumentText(const Caller& caller, const QString& kernel, qsizetype index,
                         qsizetype bytes, const BufferLedger& memory);

/// The fault as it lies in the kernel, with the launch as its other place.
ProgramFault faultInKernel(const Fault& fault, const FaultedLaunch& launch);

/// Reports a fault of a kernel on the host's line where the mistake is the host's, and else in the
/// kernel. Returns whether it is a read that may overtake another stream's write.
bool reportKernelFault(const Fault& fault, const FaultedLaunch& launch, ProgramLink& link,
                       ProgramLog& log, ProgramMemory& memory, UnfinishedWrites& unfinished);

/// What a GPU answers from then on, after a fault that ends a launch.
wire::Error errorAfter(const Fault& fault);

}  // namespace kernelpad::runtime
