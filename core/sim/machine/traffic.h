#pragma once

#include "core/sim/machine/addresses.h"

/// What follows from an access beside its values: counts, races, and order among blocks.
namespace kernelpad::sim {

/// Call it before reading. Throws NeedsTurn if the read would miss a write held in the journal.
void noteGlobalRead(const Step& step, const Located& located);
void countRead(const Step& step, const Located& located, u32 bytes);
void countWrite(const Step& step, const Located& located, u32 bytes);
void checkSharedRead(const Step& step, const Located& located, u32 bytes, u32 unit);
void checkSharedWrite(const Step& step, const Located& located, u32 bytes, u32 unit,
                      Mask unchanged);

/// A write by the global lanes, with all but its values filled in.
GlobalWrite globalWrite(const Step& step, const Located& located);
/// Makes the write, or journals it.
void submit(const Step& step, const GlobalWrite& write, const Row* thirds = nullptr,
            Row* previous = nullptr);

/// Call it before an access that may be waiting for another thread. Throws NeedsTurn.
void beginPoll(const Step& step, const Located& located);
void endPoll(const Step& step, const Located& located, const Row& seen);

}  // namespace kernelpad::sim
