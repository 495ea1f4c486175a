#pragma once

#include "core/engine/sim/machine/addresses.h"
#include "core/engine/sim/machine/cluster.h"

/// Checks the accesses of an asynchronous kernel to shared memory, and words what it finds.
namespace kernelpad::sim {

SharedStamp threadStamp(const Step& step, int lane);
/// For a copy or a product that the step's first lane starts.
SharedStamp agentStamp(const Step& step, SharedStamp::By by, u32 agent, u32 time);
/// `others` is a past to take for the lane's as well.
Viewpoint viewpointOf(const Step& step, int lane, const VectorClock& others = {});
/// "thread 5 of block 2".
QString threadOf(const Cluster& cluster, const SharedStamp& stamp);
/// "tile[8]", and " of block 1" if that is not the block of rank `reader`.
QString sharedPlace(const Block& owner, u32 offset, u32 unit, u32 reader);

/// The accesses of one copy or product to one block, which are judged from the past of the step's
/// first lane.
class AgentAccess {
 public:
  AgentAccess(const Step& step, Block& owner, const SharedStamp& stamp, bool writes, u32 unit,
              const VectorClock& others = {})
      : step_(step),
        owner_(owner),
        view_(viewpointOf(step, firstLane(step.lanes), others)),
        request_{.stamp = stamp, .writes = writes},
        unit_(unit) {}

  void add(u32 offset, u32 bytes);
  /// The same for a copy that an earlier instruction started, of which the watcher has heard.
  void land(u32 offset, u32 bytes) {
    request_.offset = offset;
    request_.bytes = bytes;
    owner_.async->history.add(request_, view_, outcome_);
  }

  bool races() const { return outcome_.race.has_value(); }
  /// Of a race, or else of a missing proxy fence.
  void report() const;
  /// Warns of a race that only the warps of a warpgroup running a wgmma in step prevents.
  void reportAsLockstep() const;

 private:
  const Step& step_;
  Block& owner_;
  Viewpoint view_;
  SharedHistory::Request request_;
  u32 unit_;
  SharedHistory::Outcome outcome_;
};

/// For the threads' own accesses. Lanes in `unchanged` store what is there already.
void checkClusterAccess(const Step& step, const Located& located, const Reach& reach,
                        Mask unchanged);

void noteVisitor(const Step& step, Block& owner, Visitor visitor);
/// Call it when all the blocks have finished.
void checkVisitors(Cluster& cluster);

}  // namespace kernelpad::sim
