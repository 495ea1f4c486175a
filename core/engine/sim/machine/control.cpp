#include "core/engine/sim/machine/control.h"

#include "core/base/units.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

/// Calls may nest this deep whatever the stack's limit, so that a warning can say what a GPU lacks.
constexpr u64 kDeepestCall = 1024;
/// On a GPU a recursive call takes at least its return address.
constexpr u64 kLeastFrameBytes = 8;

/// Whether lanes that go round a loop should let the rest of their warp run first.
bool yields(const Step& step, Mask lanes) {
  Warp& warp = step.warp;
  warp.lastLoop = {&step.instruction, step.site, lanes};
  const bool spins = warp.polled != 0 && warp.polled == warp.polledBefore;
  if (warp.polled != 0) warp.polledBefore = std::exchange(warp.polled, 0);
  const bool overdue = step.block.steps >= warp.turnEnd;
  if (!spins && !(overdue && (warp.polledThisTurn || step.block.cycle.loopsYield))) return false;
  step.block.yielded = true;
  warp.awaitsGrid = spins && warp.polledGrid;
  return true;
}

void follow(const Step& step, Path path, const Edge& edge, Mask lanes) {
  path.next = &step.frame.function->code[edge.target];
  path.rank = edge.rank;
  path.lanes = lanes;
  if (edge.backward && yields(step, lanes)) path.state = Path::State::Yielded;
  step.warp.add(std::move(path));
}

/// The step's lanes whose first source is the same as the first lane's.
Mask agreeing(const Step& step, Mask lanes, u64 mask) {
  const Row& values = step.source(0);
  Mask same = 0;
  for (const int lane : Lanes(lanes))
    if (((values[lane] ^ values[firstLane(lanes)]) & mask) == 0) same |= laneBit(lane);
  return same;
}

/// Returns into how many groups the lanes split.
int followTable(const Step& step, const Path& path) {
  const Instruction& instruction = step.instruction;
  requireDefined(step, instruction.sources[0], "to decide a branch");
  int groups = 0;
  for (Mask left = step.lanes; left != 0; ++groups) {
    const auto index = static_cast<u32>(step.source(0)[firstLane(left)]);
    if (index >= instruction.edges.size() - (instruction.guard ? 1 : 0))
      step.fail(Fault::Kind::Other, firstLane(left),
                QString("jumps to entry %1 of a jump table that is shorter.").arg(index));
    const Mask same = agreeing(step, left, lowBits(32));
    follow(step, path, instruction.edges[index], same);
    left &= ~same;
  }
  return groups;
}

/// Copies parameters within each lane's stack, with what is known of their bytes.
void passSlots(const Step& step, const std::vector<Slot>& from, u64 fromBase,
               const std::vector<Slot>& to, u64 toBase) {
  for (const int lane : Lanes(step.lanes)) {
    const ByteView stack = step.warp.stacks[lane];
    for (size_t index = 0; index < to.size(); ++index) {
      const u64 source = fromBase + from[index].offset;
      const u64 target = toBase + to[index].offset;
      for (u64 byte = 0; byte < std::min(from[index].bytes, to[index].bytes); ++byte) {
        stack.data[target + byte] = stack.data[source + byte];
        stack.states[target + byte] = stack.states[source + byte];
        if (stack.states[source + byte] != Copied) continue;
        auto& origins = step.block.origins;
        origins[{layout::kStackBase + target + byte, step.thread(lane)}] =
            origins[{layout::kStackBase + source + byte, step.thread(lane)}];
      }
    }
  }
}

/// Frees a chain of calls in a loop, since so deep a recursion might not fit the host's stack.
void releaseFrame(Frame* frame) {
  std::shared_ptr<Frame> caller = std::move(frame->caller);
  delete frame;
  while (caller.use_count() == 1) caller = std::exchange(caller->caller, nullptr);
}

/// The driver sizes the stack for all calls but those that recurse or go through a pointer.
bool hasUnforeseenCall(const Frame& innermost) {
  std::set<const Function*> seen;
  for (const Frame* frame = &innermost; frame->caller; frame = frame->caller.get())
    if (!frame->call->call->callee || !seen.insert(frame->function).second) return true;
  return false;
}

void checkStack(const Step& step, const Frame& frame) {
  const Plan& plan = step.plan();
  const int lane = firstLane(step.lanes);
  const u64 limit = std::max(plan.stackLimit, plan.kernel->resources.stackBytes);
  const char* remedy = plan.inProgram ? "raise cudaLimitStackSize with cudaDeviceSetLimit."
                                      : "raise the limit with the line: //> stack BYTES";
  if (std::cmp_greater(frame.depth, std::max(kDeepestCall, plan.stackLimit / kLeastFrameBytes)) ||
      frame.stackEnd() > layout::kMostStackBytes)
    step.fail(
        Fault::Kind::Other, lane,
        QString("overflows its stack, %1 deep. Does the recursion end?%2")
            .arg(units::counted(frame.depth, "call"), frame.stackEnd() > layout::kMostStackBytes
                                                          ? QString()
                                                          : QString(" If it does, ") + remedy));
  const u64 used = plan.kernel->entry->gpuFrameBytes + frame.gpuCallBytes;
  const u64 own = frame.function->gpuFrameBytes;
  if (used <= limit || used - own > limit || !plan.checked || !hasUnforeseenCall(frame)) return;
  step.block.effects->findings.add({Findings::Check::StackLimit}, step.block.moment(), [&] {
    const auto bytes = [](u64 count) { return units::counted(static_cast<i64>(count), "byte"); };
    return plan.warningAt(Fault::Kind::Other,
                          QString("%1 outgrows a GPU's stack of %2, %3 deep, and would fault "
                                  "there. This call takes %4 each time. Call less deeply, or %5")
                              .arg(sentence(step.who(lane)), bytes(limit),
                                   units::counted(frame.depth, "call"), bytes(own), remedy),
                          step.site);
  });
}

void enterFunction(const Step& step, const Path& path, u64 index) {
  const CallSite& call = *step.instruction.call;
  const int lane = firstLane(step.lanes);
  const std::vector<const Function*>& functions = step.plan().kernel->functions;
  const Function* callee = index < functions.size() ? functions[index] : nullptr;
  if (callee == nullptr)
    step.fail(Fault::Kind::Other, lane, "calls through a pointer that is not a device function's.");
  if (callee->parameters.size() != call.arguments.size() ||
      callee->results.size() < call.results.size())
    step.fail(Fault::Kind::Other, lane, "calls a function with other parameters than it takes.");
  const std::shared_ptr<Frame> frame(
      new Frame{.function = callee,
                .stackOffset = alignUp(step.frame.stackEnd(), 16),
                .caller = path.frame,
                .call = &step.instruction,
                .depth = step.frame.depth + 1,
                .site = step.site,
                .gpuCallBytes = step.frame.gpuCallBytes + callee->gpuFrameBytes},
      releaseFrame);
  checkStack(step, *frame);
  Block::enter(step.warp, *frame, step.lanes);
  passSlots(step, call.arguments, step.frame.stackOffset, callee->parameters, frame->stackOffset);
  step.warp.add({frame, callee->code.data(), 0, step.lanes});
}

}  // namespace

void branch(const Step& step, Path path) {
  const Instruction& instruction = step.instruction;
  const Mask staying = path.lanes & ~step.lanes;
  int groups = 0;
  if (staying != 0 && step.lanes == 0) {
    follow(step, std::move(path), instruction.edges.back(), staying);
  } else {
    if (staying != 0) follow(step, path, instruction.edges.back(), staying);
    groups = staying != 0 ? 1 : 0;
    if (instruction.sources.empty()) {
      follow(step, std::move(path), instruction.edges.front(), step.lanes);
      ++groups;
    } else {
      groups += followTable(step, path);
    }
  }
  if (!instruction.counted) return;
  ++step.counts()[Counter::Branches];
  if (groups > 1) ++step.counts()[Counter::DivergentBranches];
}

void callFunction(const Step& step, const Path& path) {
  if (const auto callee = step.instruction.call->callee) {
    enterFunction(step, path, *callee);
    return;
  }
  requireDefined(step, step.instruction.sources[0], "as the address of a function");
  for (Mask left = step.lanes; left != 0;) {
    const Mask same = agreeing(step, left, ~u64{0});
    enterFunction(step.with(same), path, step.source(0)[firstLane(same)] - layout::kFunctionBase);
    left &= ~same;
  }
}

void returnFromFunction(const Step& step) {
  const Frame& frame = step.frame;
  if (!frame.caller) {
    exitThreads(step);
    return;
  }
  passSlots(step, frame.function->results, frame.stackOffset, frame.call->call->results,
            frame.caller->stackOffset);
  step.warp.add({frame.caller, frame.call + 1, frame.call->rank, step.lanes});
}

void exitThreads(const Step& step) {
  Warp& warp = step.warp;
  warp.live &= ~step.lanes;
  if (const Mask stored = warp.lastStore.lanes & step.lanes; stored != 0)
    step.block.departures.emplace_back(warp.lastStore, step.thread(firstLane(stored)));
  if (warp.live != 0) settleCollectives(step.block, warp);
  settleBarriers(step.block);
}

}  // namespace kernelpad::sim
