#pragma once

#include "core/engine/sim/machine/step.h"

/// The instructions at which lanes wait for others.
namespace kernelpad::sim {

/// Whether the work comes after the place where the path waits, so that a thread which did it and
/// never came there went round that place.
bool liesBeyond(const Plan& plan, const Path& waiter, const Instruction* work);

/// "0x0000ffff".
QString maskText(Mask mask);

void arriveAtCollective(const Step& step, Path path);
/// Completes each collective of the warp whose members have all arrived or exited.
void settleCollectives(Block& block, Warp& warp);

void arriveAtBarrier(const Step& step, Path path);
/// Opens each barrier whose threads have all arrived or exited.
void settleBarriers(Block& block);

/// Runs the matrix instruction once all 32 lanes are at it.
void arriveAtMatrixStep(const Step& step, Path path);

/// For a cluster in which no wait can end.
Fault deadlockFault(Cluster& cluster);

}  // namespace kernelpad::sim
