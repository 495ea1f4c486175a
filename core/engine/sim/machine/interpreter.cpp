#include "core/engine/sim/machine/interpreter.h"

#include <algorithm>

#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/machine/accesses.h"
#include "core/engine/sim/machine/asynchronous.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/machine/control.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/handover.h"
#include "core/engine/sim/machine/heap_calls.h"
#include "core/engine/sim/machine/images.h"
#include "core/engine/sim/machine/inspections.h"
#include "core/engine/sim/machine/printing.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kStepsPerTurn = 8192;
/// Rounds that change no memory before the block's state is searched for a cycle.
constexpr u64 kQuietRoundsBeforeSearch = 4;
constexpr int kSpinningRoundsBeforeWaiting = 64;
/// How often waits at mbarriers may fail in a row, in case a loop gives up after some tries.
constexpr int kMostStalls = 1024;

void compute(const Step& step) {
  const Instruction& instruction = step.instruction;
  const Inputs inputs{&step.source(0), &step.source(1), &step.source(2), &step.source(3)};
  Row& target = step.frame.registers[instruction.results[0].index];
  const bool taints = step.frame.taints.any();
  const bool inPlace = step.lanes == kAllLanes && !taints && &target != inputs[0] &&
                       &target != inputs[1] && &target != inputs[2] && &target != inputs[3];
  Row apart;
  Row& result = inPlace ? target : apart;
  if (instruction.hostRounded)
    runRounded(instruction.arithmetic.operation, inputs, instruction.mode, step.lanes, result);
  else
    instruction.arithmetic.operation(inputs, instruction.mode, step.lanes, result);
  if (taints)
    writeWithTaints(step, result);
  else if (!inPlace)
    step.write(instruction.results[0], result);
}

[[noreturn]] void failAtTrap(const Step& step) {
  const bool lacksGrid = step.plan().kernel->syncsGrid && !step.plan().workspace;
  step.fail(Fault::Kind::Other, firstLane(step.lanes),
            lacksGrid
                ? "runs into a trap, as grid.sync() does unless the launch is cooperative. End "
                  "the launch line with the word: cooperative"
                : "runs into a trap, such as __trap() makes.");
}

void perform(const Step& step) {
  switch (step.instruction.action) {
    case Action::Compute:
      compute(step);
      break;
    case Action::Load:
      load(step);
      break;
    case Action::Store:
      store(step);
      break;
    case Action::Atomic:
      updateAtomically(step);
      break;
    case Action::Image:
      accessImage(step);
      break;
    case Action::Allocate:
      allocateFromHeap(step);
      break;
    case Action::Free:
      returnToHeap(step);
      break;
    case Action::ActiveMask:
      step.write(step.instruction.results[0], broadcast(step.lanes));
      break;
    case Action::Clock:
      step.write(step.instruction.results[0], broadcast(step.block.steps));
      step.block.progressed = true;
      break;
    case Action::AsyncCopy:
      startAsyncCopy(step);
      break;
    case Action::AsyncCommit:
      commitAsyncCopies(step);
      break;
    case Action::AsyncWait:
      awaitAsyncCopies(step);
      break;
    case Action::Async:
      performAsync(step);
      break;
    case Action::Fence:
      fence(step);
      break;
    case Action::Print:
      print(step);
      break;
    case Action::Inspect:
      inspect(step);
      break;
    case Action::FailAssertion:
      failAssertion(step);
    case Action::Trap:
      failAtTrap(step);
    default:
      break;
  }
}

void transfer(const Step& step, Path path) {
  const Action action = step.instruction.action;
  if (action != Action::Branch && step.lanes != path.lanes) {
    step.warp.add(path.onwards(path.lanes & ~step.lanes));
    path.lanes = step.lanes;
  }
  switch (action) {
    case Action::Branch:
      branch(step, std::move(path));
      break;
    case Action::Call:
      callFunction(step, path);
      break;
    case Action::Return:
      returnFromFunction(step);
      break;
    case Action::Exit:
      exitThreads(step);
      break;
    case Action::Barrier:
      ++step.counts()[Counter::Barriers];
      arriveAtBarrier(step, std::move(path));
      break;
    case Action::Collective:
      arriveAtCollective(step, std::move(path));
      break;
    case Action::AsyncMeeting:
      arriveAtMeeting(step, std::move(path));
      break;
    default:
      arriveAtMatrixStep(step, std::move(path));
      break;
  }
}

Mask guardedLanes(const Step& step) {
  const Instruction& instruction = step.instruction;
  requireDefined(step, *instruction.guard, "to decide a branch");
  const Mask holds = trueLanes(step.read(*instruction.guard));
  return step.lanes & (instruction.guardNegated ? ~holds : holds);
}

/// Runs a path up to and including the next instruction that may split, move or stop it.
void runPath(Block& block, Warp& warp, Path path) {
  // The frame must outlast the step that takes the last lanes out of it.
  const std::shared_ptr<Frame> frame = path.frame;
  const int active = path.lanes == kAllLanes ? kLanes : std::popcount(path.lanes);
  for (;; ++path.next) {
    const Instruction& instruction = *path.next;
    Step step{block, warp, *frame, instruction, path.lanes, frame->siteOf(instruction)};
    ++block.steps;
    if (block.watcher != nullptr) block.watcher->beforeInstruction(step);
    if (instruction.counted) {
      ++step.counts()[Counter::Instructions];
      step.counts()[Counter::ActiveLanes] += active;
      ++warp.instructionsSinceBarrier;
      if (instruction.doubleArithmetic) ++step.counts()[Counter::DoubleInstructions];
      if (instruction.doubleConversion) ++step.counts()[Counter::DoubleConversions];
    }
    if (instruction.guard) step.lanes = guardedLanes(step);
    if (step.lanes == 0 && instruction.action != Action::Branch) continue;
    if (instruction.action >= Action::Branch) {
      transfer(step, std::move(path));
      return;
    }
    perform(step);
    if (block.watcher != nullptr) block.watcher->afterInstruction(step);
  }
}

void runTurn(Block& block, Warp& warp) {
  for (Path& path : warp.paths)
    if (path.state == Path::State::Yielded) path.state = Path::State::Ready;
  warp.turnEnd = block.steps + kStepsPerTurn;
  warp.polledThisTurn = false;
  while (auto path = warp.takeNext()) {
    runPath(block, warp, std::move(*path));
    // Where loops yield, the turn lasts until they have, so that the other paths get to run.
    const bool loopsYield = warp.polledThisTurn || block.cycle.loopsYield;
    if (block.steps >= warp.turnEnd + (loopsYield ? kStepsPerTurn : 0)) return;
  }
}

u64 stateHash(const Block& block, u64 hash) {
  for (const Warp& warp : block.warps) {
    for (const Path& path : warp.paths) {
      hash = mix(mix(hash, std::bit_cast<u64>(path.next)), path.lanes);
      for (const Frame* frame = path.frame.get(); frame != nullptr; frame = frame->caller.get()) {
        hash = mix(hash, std::bit_cast<u64>(frame->call));
        for (const Row& row : frame->registers)
          for (const int lane : Lanes(path.lanes)) hash = mix(hash, row[lane]);
      }
    }
  }
  return hash;
}

/// What the blocks of a cluster did in one round.
struct Round {
  bool ran = false;
  bool finished = true;
  bool progressed = false;
  bool yielded = false;
};

Round giveTurns(Cluster& cluster) {
  Round round;
  for (Block& block : cluster.blocks) {
    const u64 stepsBefore = block.steps;
    block.progressed = block.yielded = false;
    block.cycle.loopsYield = cluster.blocks.front().cycle.loopsYield;
    for (const u32 warp : block.warpOrder) runTurn(block, block.warps[warp]);
    round.ran |= block.steps != stepsBefore;
    round.finished &=
        std::ranges::all_of(block.warps, [](const Warp& warp) { return warp.live == 0; });
    round.progressed |= block.progressed;
    round.yielded |= block.yielded;
  }
  return round;
}

/// A wait at an mbarrier fails only when nothing else happens, so it need not spin.
Round runAsyncRound(Cluster& cluster) {
  if (std::exchange(cluster.stirred, false)) {
    cluster.stalls = 0;
    cluster.spun = cluster.timeUp = false;
  }
  wakeWaiters(cluster, cluster.timeUp);
  Round round = giveTurns(cluster);
  landCopies(cluster);
  // Threads that have exited may be all that a wait was for.
  if (round.ran) wakeWaiters(cluster, false);
  if (round.finished) checkVisitors(cluster);
  const bool stalled = !round.ran && !cluster.stirred;
  cluster.timeUp = stalled || round.yielded;
  cluster.spun |= round.yielded;
  round.progressed |= cluster.stirred;
  round.ran = !stalled || (waitsAtMbarrier(cluster) && ++cluster.stalls < kMostStalls);
  return round;
}

/// The first block keeps the search for all of them.
bool repeatsItself(Cluster& cluster, bool progressed) {
  CycleSearch& cycle = cluster.blocks.front().cycle;
  cycle.quietRounds = progressed ? 0 : cycle.quietRounds + 1;
  if (cycle.quietRounds < kQuietRoundsBeforeSearch) return false;
  u64 hash = cluster.timeUp ? 1 : 0;
  for (const Block& block : cluster.blocks) hash = stateHash(block, hash);
  const bool repeats = cycle.quietRounds > kQuietRoundsBeforeSearch && hash == cycle.remembered;
  if (std::has_single_bit(cycle.quietRounds)) cycle.remembered = hash;
  if (!repeats) return false;
  cycle.quietRounds = 0;
  return std::exchange(cycle.loopsYield, true);
}

/// Whether nothing can run but the loops in which grid.sync() waits.
bool onlyAwaitsGrid(const Cluster& cluster) {
  for (const Block& block : cluster.blocks)
    for (const Warp& warp : block.warps)
      for (const Path& path : warp.paths)
        if (path.state == Path::State::Ready ||
            (path.state == Path::State::Yielded && !warp.awaitsGrid))
          return false;
  return !cluster.stirred;
}

}  // namespace

BlockStatus runRound(Cluster& cluster) {
  const Round round = cluster.async.empty() ? giveTurns(cluster) : runAsyncRound(cluster);
  if (round.finished) return BlockStatus::Finished;
  if (!round.ran) throw Fatal{deadlockFault(cluster)};
  CycleSearch& cycle = cluster.blocks.front().cycle;
  const bool polls = round.yielded && cluster.polledGlobal();
  cycle.spinningRounds = polls ? cycle.spinningRounds + 1 : 0;
  const bool stuck = (polls && cluster.plan->workspace && onlyAwaitsGrid(cluster)) ||
                     repeatsItself(cluster, round.progressed);
  if (!stuck && cycle.spinningRounds < kSpinningRoundsBeforeWaiting) return BlockStatus::Running;
  cycle = {};
  if (stuck && !(cluster.spun && cluster.polledGlobal()) && waitsAtMbarrier(cluster))
    throw Fatal{deadlockFault(cluster)};
  return stuck ? BlockStatus::Stuck : BlockStatus::Waiting;
}

Fault stuckFault(const Cluster& cluster, bool allStarted) {
  const Block& block = cluster.busiest();
  if (!cluster.polledGlobal())
    return loopFault(block, "never leaves",
                     ": it comes round to exactly the same state again and again.");
  const Plan& plan = *cluster.plan;
  for (const Warp& warp : block.warps) {
    if (!plan.workspace || !warp.awaitsGrid || !warp.polledGrid) continue;
    return plan.faultAt(
        Fault::Kind::Barrier,
        QString("%1 waits at the grid.sync()%2, which some other block never reaches. "
                "All threads of the grid must call it equally often.")
            .arg(plan.blockName(block.index), plan.onLine(warp.lastLoop.site)),
        warp.lastLoop.site);
  }
  return loopFault(block, "never leaves",
                   allStarted ? ": it waits for a value that no thread will write."
                              : ": it waits for blocks that cannot start until it ends, as a GPU "
                                "holds only so many at once.");
}

Fault loopFault(const Block& block, const QString& what, const QString& rest) {
  const Plan& plan = *block.plan;
  // Threads at a barrier are more likely to be waiting for the loop than to be in it.
  const auto blame = [](const Warp& warp) {
    const bool runs = std::ranges::any_of(
        warp.paths, [](const Path& path) { return path.state <= Path::State::Yielded; });
    return ((warp.lastLoop.lanes & warp.live) != 0 ? 2 : 0) + (runs ? 1 : 0);
  };
  const Warp& warp = *std::ranges::max_element(block.warps, {}, blame);
  const Mask looping = warp.lastLoop.lanes & warp.live;
  const int thread = warp.index * kLanes + firstLane(looping != 0 ? looping : warp.live);
  const QString place = looping != 0 ? " the loop" + plan.onLine(warp.lastLoop.site) : " its calls";
  Fault fault =
      plan.faultAt(Fault::Kind::Other, plan.who(thread, block.index) + ' ' + what + place + rest,
                   looping != 0 ? warp.lastLoop.site : 0);
  fault.timeout = true;
  return fault;
}

}  // namespace kernelpad::sim
