#pragma once

#include "core/engine/sim/checks/cluster_races.h"
#include "core/engine/sim/machine/addresses.h"

/// The instructions that touch memory.
namespace kernelpad::sim {

void load(const Step& step);
void store(const Step& step);
void updateAtomically(const Step& step);
void startAsyncCopy(const Step& step);
void commitAsyncCopies(const Step& step);
void awaitAsyncCopies(const Step& step);
/// Lands all copies of the step's one lane, as the work of the mbarrier's agent that has the stamp.
void landAsyncCopies(const Step& step, const SharedStamp& stamp);

/// One lane's read on behalf of a library function: checked, but not counted.
u64 readFor(const Step& whole, int lane, u64 address, u32 bytes, const char* use);

}  // namespace kernelpad::sim
