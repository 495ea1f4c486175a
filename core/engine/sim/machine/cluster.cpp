#include "core/engine/sim/machine/cluster.h"

#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/machine/asynchronous.h"

namespace kernelpad::sim {

Cluster::Cluster(const Plan& launch) : plan(&launch) {
  blocks.reserve(launch.blocksTogether());
  async.reserve(launch.kernel->asynchronous ? launch.blocksTogether() : 0);
  for (u32 rank = 0; rank < launch.blocksTogether(); ++rank) {
    Block& block = blocks.emplace_back(launch);
    block.cluster = this;
    block.rank = rank;
    if (!launch.kernel->asynchronous) continue;
    block.async = &async.emplace_back(
        AsyncBlock{{launch.sharedBytes(), launch.program->symbols().secondPass()}});
  }
}

void Cluster::start(u64 clusterIndex, Effects& sink) {
  index = clusterIndex;
  for (Block& block : blocks) block.start(plan->blockOf(index, block.rank), sink);
  if (async.empty()) return;
  for (AsyncBlock& each : async) {
    each.history.clear();
    each = {std::move(each.history), std::vector<AsyncWarp>(plan->warpCount())};
  }
  arrived = passed = {};
  flags.clear();
  barrierCount = 0;
  stirred = true;
}

const Block& Cluster::busiest() const {
  return *std::ranges::max_element(blocks, {}, [](const Block& block) {
    int busy = 0;
    for (const Warp& warp : block.warps)
      for (const Path& path : warp.paths)
        busy = std::max(busy, path.state <= Path::State::Yielded ? 2 : 1);
    return busy;
  });
}

void readLaunchRegister(const Step& step) {
  const Plan& plan = step.plan();
  const auto size = axesOf(plan.cluster);
  const auto grid = axesOf(plan.grid);
  const auto position = coordinates(step.block.index, plan.grid);
  std::array<u64, WorkspaceLow + 1> values{};
  values[BlocksInCluster] = 1;
  for (int axis = 0; axis < 3; ++axis) {
    values[ClusterIndex + axis] = position[axis] / size[axis];
    values[ClusterCount + axis] = grid[axis] / size[axis];
    values[IndexInCluster + axis] = position[axis] % size[axis];
    values[ClusterSize + axis] = size[axis];
    values[RankInCluster] += values[IndexInCluster + axis] * values[BlocksInCluster];
    values[BlocksInCluster] *= size[axis];
  }
  values[ClusterIsExplicit] = plan.explicitCluster ? 1 : 0;
  values[WorkspaceHigh] = plan.workspace ? plan.workspace->base >> 32 : 0;
  values[WorkspaceLow] = plan.workspace ? plan.workspace->base & lowBits(32) : 0;
  step.write(step.instruction.results[0], broadcast(values[step.instruction.access.offset]));
}

void arriveAtCluster(const Step& step) {
  Cluster& cluster = *step.block.cluster;
  ++step.counts()[Counter::Barriers];
  asyncWarpOf(step).atCluster |= step.lanes;
  cluster.arrived.join(step.block.ordering.causality().release(step.warp.index));
  cluster.stirred = true;
}

void settleClusterBarrier(Cluster& cluster) {
  bool anyone = false;
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      const Mask arrived = block.async->warps[warp.index].atCluster;
      if ((warp.live & ~arrived) != 0) return;
      anyone = anyone || arrived != 0;
    }
  }
  if (!anyone) return;
  for (Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      AsyncWarp& state = block.async->warps[warp.index];
      // Threads that have exited count as having arrived.
      if (state.atCluster == 0)
        cluster.arrived.join(block.ordering.causality().release(warp.index));
      state.passCluster = std::exchange(state.atCluster, 0);
    }
  }
  cluster.passed = cluster.arrived;
  cluster.stirred = true;
}

bool passCluster(const Step& step) {
  Mask& passing = asyncWarpOf(step).passCluster;
  if ((step.lanes & ~passing) != 0) return false;
  passing &= ~step.lanes;
  step.block.ordering.causality().acquire(step.warp.index, step.block.cluster->passed);
  step.warp.lastStore = {};
  return true;
}

}  // namespace kernelpad::sim
