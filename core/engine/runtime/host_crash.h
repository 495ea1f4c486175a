#pragma once

#include "core/engine/runtime/buffer_ledger.h"

namespace kernelpad::runtime {

/// For a program that a signal ended, where nothing more is known.
ProgramFault faultOfSignal(int signal);

/// "The program was ended at its time limit of 60.0 s."
QString timeLimitText(double seconds);

/// Reports a wire::Crash, which may be that of the time limit. `call` is the runtime's function
/// that the program was in, or empty.
void reportCrash(const wire::Request& report, const QString& call, double timeLimitSeconds,
                 ProgramLog& log, BufferLedger& memory);

}  // namespace kernelpad::runtime
