#include <algorithm>

#include "core/base/units.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/code/flow.h"
#include "core/engine/sim/machine/asynchronous.h"
#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

using Check = Findings::Check;

/// Null if all that came only arrived, and went on.
const Path* firstWaiter(const Block& block, const Barrier& barrier) {
  for (const Path& path : block.warps[barrier.thread / kLanes].paths)
    if (path.state == Path::State::AtBarrier && path.next == barrier.instruction) return &path;
  return nullptr;
}

/// A GPU counts threads that have exited as having arrived. Leaving early is then only suspect,
/// but going on with the work that follows the barrier defeats it.
void checkAbsentees(Block& block, const Barrier& barrier) {
  const Plan& plan = *block.plan;
  int present = 0;
  std::optional<int> absentee;
  for (const Warp& warp : block.warps) {
    present += std::popcount(warp.live);
    const int thread = warp.index * kLanes + std::countr_one(warp.live);
    if (!absentee && warp.live != kAllLanes && thread < plan.threadCount()) absentee = thread;
  }
  if (!absentee) return;
  const auto attendance = [&] {
    return QString("Only %1 of the %2 threads of %3 reach this barrier.")
        .arg(units::count(present), units::count(plan.threadCount()), plan.blockName(block.index));
  };
  Findings& findings = block.effects->findings;
  const Path* waiter = firstWaiter(block, barrier);
  for (const auto& departure : block.departures) {
    if (waiter == nullptr || !liesBeyond(plan, *waiter, departure.first.instruction)) continue;
    findings.add({Check::BypassedBarrier, barrier.site}, block.moment(), [&] {
      return plan.faultAt(
          Fault::Kind::Barrier,
          QString("%1 %2 goes round it and does the work%3. All threads of a block must "
                  "reach the same __syncthreads().")
              .arg(attendance(), sentence(plan.threadName(departure.second)),
                   plan.onLine(departure.first.site)),
          barrier.site);
    });
    return;
  }
  findings.add({Check::AbandonedBarrier, barrier.site}, block.moment(), [&] {
    return plan.warningAt(
        Fault::Kind::Barrier,
        QString("%1 %2 has already left the kernel: it returned, or it skipped the branch or "
                "loop that holds this barrier. GPUs do not wait for such threads, "
                "but any share of the work that was theirs is not done.")
            .arg(attendance(), sentence(plan.threadName(*absentee))),
        barrier.site);
  });
}

void checkSameBarrier(const Step& step, const Barrier& barrier) {
  const bool wholeBlock =
      barrier.expected == 0 && step.instruction.aligned && barrier.instruction->aligned;
  const Plan& plan = step.plan();
  if (!wholeBlock || barrier.instruction == &step.instruction || !plan.checked) return;
  // The optimiser makes copies of a barrier, which only their line shows to be the same one.
  if (barrier.site == step.site && !plan.program->symbols().secondPass()) return;
  step.block.effects->findings.add(
      {Check::SplitBarrier, step.site, barrier.site}, step.block.moment(), [&] {
        const QString text = QString(
                                 "%1 waits at the barrier%2, while %3 waits at another%4. All "
                                 "threads of a block must reach the same __syncthreads().")
                                 .arg(step.who(firstLane(step.lanes)), plan.onLine(step.site),
                                      plan.threadName(barrier.thread), plan.onLine(barrier.site));
        return plan.faultAt(Fault::Kind::Barrier, text, step.site, barrier.site);
      });
}

u64 barrierOutcome(Collective kind, int votes, int voters) {
  if (kind == Collective::Count) return votes;
  return static_cast<u64>(kind == Collective::All ? votes == voters : votes != 0);
}

/// Lets the lanes of these warps go on. Returns the warps that were waiting.
Mask openBarrier(Block& block, int id, Mask warps) {
  const Barrier& barrier = block.barriers[id];
  int voters = 0;
  for (const int index : Lanes(warps)) voters += std::popcount(barrier.arrived[index]);
  Mask waited = 0;
  for (const int index : Lanes(warps)) {
    Warp& warp = block.warps[index];
    const auto waits = [id](const Path& path) {
      return path.state == Path::State::AtBarrier && path.barrier == id;
    };
    for (auto found = std::ranges::find_if(warp.paths, waits); found != warp.paths.end();
         found = std::ranges::find_if(warp.paths, waits)) {
      const Path path = std::move(*found);
      warp.paths.erase(found);
      for (const Operand& result : path.next->results)
        stepAt(block, warp, path)
            .write(result, broadcast(barrierOutcome(path.next->collective, barrier.votes, voters)));
      warp.add(path.onwards(path.lanes));
      waited |= laneBit(index);
    }
    warp.lastStore = {};
  }
  return waited;
}

void countWaiting(Block& block, const Barrier& barrier, Mask warps) {
  qint64 most = 0;
  qint64 all = 0;
  for (const int index : Lanes(warps)) {
    const qint64 done = std::exchange(block.warps[index].instructionsSinceBarrier, 0);
    most = std::max(most, done);
    all += done;
  }
  block.effects->counts[barrier.site][Counter::BarrierWait] += most * std::popcount(warps) - all;
}

void settleBarrier(Block& block, int id) {
  Barrier& barrier = block.barriers[id];
  Mask complete = 0;
  Mask running = 0;
  for (const Warp& warp : block.warps) {
    if (warp.live != 0) running |= laneBit(warp.index);
    if (barrier.arrived[warp.index] != 0 && (warp.live & ~barrier.arrived[warp.index]) == 0)
      complete |= laneBit(warp.index);
  }
  // A thread count is met by whole warps, and by those that have exited if it asks for them all.
  const bool everyone = (running & ~complete) == 0 &&
                        (barrier.expected == 0 || barrier.expected == block.warps.size() * kLanes);
  if (!everyone && (barrier.expected == 0 ||
                    static_cast<u64>(std::popcount(complete)) * kLanes < barrier.expected))
    return;
  if (barrier.expected == 0 && block.plan->checked) checkAbsentees(block, barrier);
  const Mask waited = openBarrier(block, id, complete);
  countWaiting(block, barrier, waited);
  if (everyone && (running & ~waited) == 0) {
    block.ordering.syncBlock();
    block.departures.clear();
  } else {
    block.ordering.syncWarps(complete, waited);
  }
  for (const int index : Lanes(complete)) barrier.arrived[index] = 0;
  barrier.votes = 0;
  if (std::ranges::all_of(barrier.arrived, [](Mask lanes) { return lanes == 0; })) barrier = {};
}

/// A warp function is the likeliest culprit, as a barrier only waits for whoever is stuck in it.
int suspicionOf(const Path& path) {
  if (path.state < Path::State::AtBarrier) return 2;
  return awaits(path, AsyncOperation::AwaitPhase) ? 1 : 0;
}

QString waitText(const Step& step, const Path& path) {
  const QString where = step.plan().onLine(step.site);
  if (path.state == Path::State::AtBarrier) return "at the barrier" + where;
  if (awaits(path, AsyncOperation::AwaitPhase)) return phaseWaitText(step);
  if (awaits(path, AsyncOperation::AwaitCluster)) return "at the cluster's barrier" + where;
  if (path.state == Path::State::AtMeeting) return "for the rest of its warpgroup" + where;
  if (path.state == Path::State::Converging)
    return "for all 32 lanes of its warp at the matrix instruction" + where;
  return QString("for the lanes of mask %1 at the warp function%2")
      .arg(maskText(static_cast<Mask>(step.source(0)[firstLane(path.lanes)])), where);
}

/// For a warp in which a lane waits at a warp function for one that came with another mask.
std::optional<Fault> unequalMasksFault(Block& block, Warp& warp) {
  std::map<int, std::pair<const Path*, Mask>> waiting;
  for (const Path& path : warp.paths)
    for (const int lane : Lanes(path.state == Path::State::AtCollective ? path.lanes : 0))
      waiting[lane] = {&path, static_cast<Mask>(stepAt(block, warp, path).source(0)[lane])};
  for (const auto& [lane, mine] : waiting) {
    for (const auto& [other, theirs] : waiting) {
      if (!hasLane(mine.second, other) || mine.second == theirs.second ||
          mine.first->next != theirs.first->next)
        continue;
      const Step step = stepAt(block, warp, *mine.first);
      return step.faultOf(
          Fault::Kind::Barrier, lane,
          QString("calls a warp function with the mask %1, which names lane %2, but that lane "
                  "gives the mask %3. All lanes that a mask names must give that same mask.")
              .arg(maskText(mine.second), QString::number(other), maskText(theirs.second)));
    }
  }
  return std::nullopt;
}

}  // namespace

bool liesBeyond(const Plan& plan, const Path& waiter, const Instruction* work) {
  const std::less<> before;
  const Instruction* place = waiter.next;
  for (const Frame* frame = waiter.frame.get(); frame != nullptr; frame = frame->caller.get()) {
    const std::vector<Instruction>& code = frame->function->code;
    if (!before(work, code.data()) && !before(&code.back(), work)) {
      const size_t from = place - code.data();
      const size_t to = work - code.data();
      // It may be the work of an earlier call. The optimiser leaves few calls, but -G leaves all.
      if (frame->caller && plan.program->symbols().secondPass()) return false;
      return reaches(code, from, to) && !reaches(code, to, from);
    }
    place = frame->call;
  }
  return false;
}

void arriveAtBarrier(const Step& step, Path path) {
  for (const Operand& source : step.instruction.sources)
    requireDefined(step, source, "at a barrier");
  const int lane = firstLane(step.lanes);
  const auto id = static_cast<u32>(step.source(0)[lane]);
  if (id >= step.block.barriers.size())
    step.fail(Fault::Kind::Barrier, lane,
              QString("waits at barrier %1, but a block has barriers 0 to 15.").arg(id));
  Barrier& barrier = step.block.barriers[id];
  if (barrier.instruction == nullptr)
    barrier = {{},        static_cast<u32>(step.source(1)[lane]),
               0,         &step.instruction,
               step.site, step.thread(lane)};
  checkSameBarrier(step, barrier);
  barrier.arrived[step.warp.index] |= step.lanes;
  if (!step.instruction.results.empty())
    barrier.votes += std::popcount(trueLanes(step.source(2)) & step.lanes);
  path.state = Path::State::AtBarrier;
  path.barrier = static_cast<int>(id);
  step.warp.add(step.instruction.collective == Collective::Arrive ? path.onwards(path.lanes)
                                                                  : path);
  settleBarrier(step.block, static_cast<int>(id));
}

void settleBarriers(Block& block) {
  for (int id = 0; id < std::ssize(block.barriers); ++id)
    if (block.barriers[id].instruction != nullptr) settleBarrier(block, id);
}

Fault deadlockFault(Cluster& cluster) {
  std::vector<std::pair<Step, const Path*>> waits;
  for (Block& block : cluster.blocks)
    for (Warp& warp : block.warps)
      for (const Path& path : warp.paths)
        if (path.state > Path::State::Yielded) waits.emplace_back(stepAt(block, warp, path), &path);
  for (const auto& [step, path] : waits) {
    if (!awaits(*path, AsyncOperation::AwaitPhase)) continue;
    if (std::optional<Fault> bytes = missingBytesFault(step)) return *bytes;
  }
  const auto& [step, path] = *std::ranges::max_element(
      waits, {}, [](const auto& wait) { return suspicionOf(*wait.second); });
  if (std::optional<Fault> masks = unequalMasksFault(step.block, step.warp)) return *masks;
  Fault fault =
      step.faultOf(Fault::Kind::Barrier, firstLane(step.lanes), "waits " + waitText(step, *path));
  const std::pair<Step, const Path*>* other = nullptr;
  for (const auto& wait : waits)
    if (wait.second->next != path->next && (other == nullptr || &wait.first.warp == &step.warp))
      other = &wait;
  if (other == nullptr) {
    fault.message += awaits(*path, AsyncOperation::AwaitPhase)
                         ? ". No thread is left to make the rest. Check the count that the "
                           "mbarrier is initialised with, and the parity that the wait gives."
                         : ", but not all of the threads that it waits for can ever come.";
    return fault;
  }
  const Step& elsewhere = other->first;
  const int lane = firstLane(elsewhere.lanes);
  fault.message +=
      QString(", while %1 waits %2. Neither can ever go on.")
          .arg(&elsewhere.block == &step.block ? step.plan().threadName(elsewhere.thread(lane))
                                               : elsewhere.who(lane),
               waitText(elsewhere, *other->second));
  fault.otherLine = step.plan().lineOf(elsewhere.site);
  return fault;
}

}  // namespace kernelpad::sim
