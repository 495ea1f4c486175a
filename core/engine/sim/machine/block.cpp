#include "core/engine/sim/machine/block.h"

#include <algorithm>

#include "core/engine/sim/memory/layout.h"
#include "core/engine/sim/plan/block_order.h"

namespace kernelpad::sim {
namespace {

bool canJoin(const Path& path) { return path.state <= Path::State::Converging; }

bool runsBefore(const Path& a, const Path& b) {
  if (a.frame->depth != b.frame->depth) return a.frame->depth > b.frame->depth;
  return a.rank != b.rank ? a.rank < b.rank : a.frame == b.frame && a.next < b.next;
}

void setSpecials(Warp& warp, Special first, const std::array<u64, 3>& values) {
  for (int axis = 0; axis < 3; ++axis) fillLanes(warp.specials[first + axis], values[axis]);
}

}  // namespace

void Warp::add(Path path) {
  for (Path& other : paths) {
    if (other.next != path.next || other.frame != path.frame || !canJoin(other) || !canJoin(path))
      continue;
    other.lanes |= path.lanes;
    other.rank = std::min(other.rank, path.rank);
    if (other.state != Path::State::Yielded || path.state != Path::State::Yielded)
      other.state = Path::State::Ready;
    return;
  }
  paths.push_back(std::move(path));
}

std::optional<Path> Warp::takeNext() {
  auto best = paths.end();
  for (auto path = paths.begin(); path != paths.end(); ++path)
    if (path->state == Path::State::Ready && (best == paths.end() || runsBefore(*path, *best)))
      best = path;
  if (best == paths.end()) return std::nullopt;
  Path taken = std::move(*best);
  paths.erase(best);
  return taken;
}

Block::Block(const Plan& launch)
    : plan(&launch),
      warps(launch.warpCount()),
      warpOrder(warps.size()),
      races(launch.checked && !launch.kernel->asynchronous ? launch.sharedBytes() : 0,
            launch.program->symbols().secondPass()) {
  arguments = {plan->arguments, std::vector<u8>(plan->arguments.size(), Written)};
  int count = 0;
  for (Warp& warp : warps) {
    warp.index = count++;
    for (int lane = 0; lane < kLanes; ++lane) {
      const auto position = coordinates(warp.index * kLanes + lane, plan->block);
      for (int axis = 0; axis < 3; ++axis) warp.specials[ThreadIndex + axis][lane] = position[axis];
    }
    setSpecials(warp, BlockSize, axesOf(plan->block));
    setSpecials(warp, GridSize, axesOf(plan->grid));
    warp.specials[WarpIndex].fill(warp.index);
    warp.specials[DynamicSharedSize].fill(plan->dynamicSharedBytes);
    warp.specials[TotalSharedSize].fill(plan->kernel->staticSharedBytes + plan->dynamicSharedBytes);
    warp.kernelFrame = std::make_shared<Frame>(Frame{plan->kernel->entry});
  }
}

void Block::enter(Warp& warp, Frame& frame, Mask lanes) {
  const Function& function = *frame.function;
  frame.registers.resize(function.registers);
  std::memset(frame.registers.data(), 0, function.keptRegisters * sizeof(Row));
  fillLanes(frame.registers[kStackRegister.index], layout::kStackBase + frame.stackOffset);
  frame.taints.clear();
  if (function.stackBytes != 0) warp.stacks.reset(lanes, frame.stackOffset, function.stackBytes);
}

void Block::start(u64 blockIndex, Effects& sink) {
  effects = &sink;
  index = blockIndex;
  watcher = plan->watcher;
  steps = 0;
  polledGlobal = false;
  cycle = {};
  for (Barrier& barrier : barriers)
    if (barrier.instruction != nullptr) barrier = {};
  origins.clear();
  departures.clear();
  atomicSectors.clear();
  scatteredSectors.clear();
  shared.reset(0, plan->sharedBytes());
  // Cooperative groups count on finding their scratch space cleared.
  for (const auto& [variable, offset] : plan->kernel->shared) {
    if (variable->kind != SharedVariable::Kind::Reserved) continue;
    std::fill_n(&shared.data[offset], variable->bytes, 0);
    std::fill_n(&shared.states[offset], variable->bytes, Written);
  }
  shuffle(warpOrder, plan->seed == 0 ? 0 : mix(plan->seed, index));
  ordering.causality().start(index, warps.size(), async != nullptr);
  // This puts the accesses of the block that was here before out of the race check's sight.
  ordering.syncBlock();
  const auto position = coordinates(index, plan->grid);
  for (Warp& warp : warps) {
    warp.live = static_cast<Mask>(lowBits(plan->threadCount() - warp.index * kLanes));
    setSpecials(warp, BlockIndex, position);
    enter(warp, *warp.kernelFrame, warp.live);
    warp.paths.clear();
    warp.paths.push_back({warp.kernelFrame, plan->kernel->entry->code.data(), 0, warp.live});
    warp.polled = warp.polledBefore = 0;
    warp.lastLoop = warp.lastStore = {};
    warp.instructionsSinceBarrier = 0;
    if (std::exchange(warp.usedCopies, false)) warp.copies = {};
  }
}

}  // namespace kernelpad::sim
