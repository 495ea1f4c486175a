#include "core/engine/sim/machine/interpreter.h"

#include <algorithm>

#include "core/engine/sim/arithmetic/formats.h"
#include "core/engine/sim/machine/accesses.h"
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
      step.fail(Fault::Kind::Other, firstLane(step.lanes),
                "runs into a trap. __trap() makes one, and so does a grid-wide sync outside a "
                "cooperative launch.");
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

u64 stateHash(const Block& block) {
  u64 hash = 0;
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

bool repeatsItself(Block& block) {
  CycleSearch& cycle = block.cycle;
  cycle.quietRounds = block.progressed ? 0 : cycle.quietRounds + 1;
  if (cycle.quietRounds < kQuietRoundsBeforeSearch) return false;
  const u64 hash = stateHash(block);
  const bool repeats = cycle.quietRounds > kQuietRoundsBeforeSearch && hash == cycle.remembered;
  if (std::has_single_bit(cycle.quietRounds)) cycle.remembered = hash;
  if (!repeats) return false;
  cycle.quietRounds = 0;
  return std::exchange(cycle.loopsYield, true);
}

}  // namespace

BlockStatus runRound(Block& block) {
  const u64 stepsBefore = block.steps;
  block.progressed = block.yielded = false;
  for (const u32 warp : block.warpOrder) runTurn(block, block.warps[warp]);
  if (std::ranges::all_of(block.warps, [](const Warp& warp) { return warp.live == 0; }))
    return BlockStatus::Finished;
  if (block.steps == stepsBefore) throw Fatal{deadlockFault(block)};
  int& spinning = block.cycle.spinningRounds;
  spinning = block.yielded && block.polledGlobal ? spinning + 1 : 0;
  const bool stuck = repeatsItself(block);
  if (!stuck && spinning < kSpinningRoundsBeforeWaiting) return BlockStatus::Running;
  block.cycle = {};
  return stuck ? BlockStatus::Stuck : BlockStatus::Waiting;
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
  return {.message = sentence(plan.who(thread, block.index)) + ' ' + what + place + rest,
          .line = looping != 0 ? plan.lineOf(warp.lastLoop.site) : std::nullopt,
          .timeout = true};
}

}  // namespace kernelpad::sim
