#pragma once

#include "core/engine/runtime/program_memory.h"

namespace kernelpad::runtime {

/// What ended a program, where only its signal is known.
ProgramFault faultOfSignal(int signal);

/// The same from the program's own report. `inOwnCode` says whether the instruction is the user's,
/// and `call` is the runtime's function that it crashed in, or empty.
ProgramFault faultOfCrash(const Caller& caller, const wire::Crash& crash, bool inOwnCode,
                          const QString& call, ProgramMemory& memory);

}  // namespace kernelpad::runtime
