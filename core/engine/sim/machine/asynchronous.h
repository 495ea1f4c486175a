#pragma once

#include "core/engine/sim/machine/addresses.h"
#include "core/engine/sim/machine/cluster.h"

/// The instructions of clusters, mbarriers, bulk copies and warpgroups.
namespace kernelpad::sim {

/// Runs an Action::Async step.
void performAsync(const Step& step);
/// Runs an Action::AsyncMeeting step, or leaves its path waiting there.
void arriveAtMeeting(const Step& step, Path path);
/// Call it before each round. It ends the waits that are over, and with `timeUp` lets those at
/// mbarriers fail, as they may on a GPU.
void wakeWaiters(Cluster& cluster, bool timeUp);
bool waitsAtMbarrier(const Cluster& cluster);

void readLaunchRegister(const Step& step);
void arriveAtCluster(const Step& step);
void settleClusterBarrier(Cluster& cluster);
/// Each of these returns whether the step's wait is over.
bool passCluster(const Step& step);
bool passPhase(const Step& step, bool timeUp);

/// All the operations on an mbarrier but the wait.
void changeBarrier(const Step& step);
/// Tells the mbarrier at a generic address of a copy that the step's one lane starts. Returns the
/// stamp for the copy's accesses.
SharedStamp reportCopy(const Step& step, u64 address, u32 bytes);
/// Call it after each round.
void landCopies(Cluster& cluster);
/// For a step that waits at an mbarrier: the fault of a wrong count of bytes, if that is the cause.
std::optional<Fault> missingBytesFault(const Step& step);
/// "at the mbarrier full[1] on line 9, which has had 1 of its 2 arrivals".
QString phaseWaitText(const Step& step);

void copyInBulk(const Step& step);
void storeToBlock(const Step& step);
void commitBulkCopies(const Step& step);
void awaitBulkCopies(const Step& step);

/// Call it when the step's warp waits at a wgmma. If it is the last of the four, all go on.
void multiplyInWarpgroup(const Step& step);
void commitProducts(const Step& step);
void awaitProducts(const Step& step);
void checkSums(const Step& step);

}  // namespace kernelpad::sim
