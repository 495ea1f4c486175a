#include "core/engine/sim/machine/asynchronous.h"

#include "core/engine/sim/code/async_operation.h"

namespace kernelpad::sim {
namespace {

bool passMeeting(const Step& step, bool timeUp) {
  switch (asyncOperationOf(step.instruction)) {
    case AsyncOperation::AwaitPhase:
      return passPhase(step, timeUp);
    case AsyncOperation::AwaitCluster:
      return passCluster(step);
    case AsyncOperation::FenceProducts:
      asyncWarpOf(step).fenced = true;
      return true;
    case AsyncOperation::Multiply:
      return false;
    case AsyncOperation::CommitProducts:
      commitProducts(step);
      return true;
    case AsyncOperation::AwaitProducts:
      awaitProducts(step);
      return true;
    default:
      return true;
  }
}

void wakeWarp(Block& block, Warp& warp, bool timeUp) {
  for (size_t index = 0; index < warp.paths.size();) {
    const Path& path = warp.paths[index];
    if (path.state != Path::State::AtMeeting || !passMeeting(stepAt(block, warp, path), timeUp)) {
      ++index;
      continue;
    }
    Path onwards = path.onwards(path.lanes);
    warp.paths.erase(warp.paths.begin() + static_cast<std::ptrdiff_t>(index));
    warp.add(std::move(onwards));
  }
}

}  // namespace

void performAsync(const Step& step) {
  using enum AsyncOperation;
  const AsyncOperation what = asyncOperationOf(step.instruction);
  switch (what) {
    case ReadLaunchRegister:
      readLaunchRegister(step);
      break;
    case ProxyFence:
      if (step.block.async != nullptr)
        step.block.async->lastProxyFence = step.block.ordering.causality().tick();
      break;
    case ArriveAtCluster:
      arriveAtCluster(step);
      break;
    case StoreToBlock:
      storeToBlock(step);
      break;
    case CommitBulk:
      commitBulkCopies(step);
      break;
    case AwaitBulk:
      awaitBulkCopies(step);
      break;
    case CheckSums:
      checkSums(step);
      break;
    default:
      if (what >= BulkLoad)
        copyInBulk(step);
      else
        changeBarrier(step);
      break;
  }
}

void arriveAtMeeting(const Step& step, Path path) {
  if (asyncOperationOf(step.instruction) >= AsyncOperation::FenceProducts) {
    if (step.lanes != kAllLanes) {
      path.state = Path::State::Converging;
      step.warp.add(std::move(path));
      return;
    }
    step.block.ordering.syncLanes(step.warp.index, kAllLanes, true);
  }
  path.state = Path::State::AtMeeting;
  step.warp.add(passMeeting(step, false) ? path.onwards(path.lanes) : path);
  if (asyncOperationOf(step.instruction) == AsyncOperation::Multiply) multiplyInWarpgroup(step);
}

void wakeWaiters(Cluster& cluster, bool timeUp) {
  settleClusterBarrier(cluster);
  for (Block& block : cluster.blocks)
    for (Warp& warp : block.warps) wakeWarp(block, warp, timeUp);
}

bool waitsAtMbarrier(const Cluster& cluster) {
  const auto waits = [](const Path& path) { return awaits(path, AsyncOperation::AwaitPhase); };
  for (const Block& block : cluster.blocks)
    for (const Warp& warp : block.warps)
      if (std::ranges::any_of(warp.paths, waits)) return true;
  return false;
}

}  // namespace kernelpad::sim
