#pragma once

#include "core/engine/sim/machine/addresses.h"

/// How threads hand data to each other without a barrier: fences, flags and locks.
namespace kernelpad::sim {

void fence(const Step& step);

/// Call it before an atomic or a volatile write, which may raise a flag. Throws NeedsTurn.
void beginSignal(const Step& step, const Located& located);

/// Call it before an access that may be waiting for another thread. Throws NeedsTurn.
void beginPoll(const Step& step, const Located& located);
void endPoll(const Step& step, const Located& located, const Row& seen);

/// Call it with what an atomic found, before its result is written. It may have taken a lock.
void noteLocking(const Step& step, const Located& located, const Row& previous);

}  // namespace kernelpad::sim
