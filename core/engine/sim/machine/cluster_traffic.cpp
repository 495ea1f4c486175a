#include "core/engine/sim/machine/cluster_traffic.h"

#include "core/base/units.h"

namespace kernelpad::sim {
namespace {

using By = SharedStamp::By;

/// One side of a race.
struct Party {
  SharedStamp stamp;
  bool writes = false;
};

QString doerOf(const Cluster& cluster, const SharedStamp& stamp) {
  if (stamp.by == By::Thread) return threadOf(cluster, stamp);
  return (stamp.by == By::Product ? "the wgmma of " : "the copy of ") + threadOf(cluster, stamp);
}

QString overwriteRemedy(const Party& earlier) {
  if (earlier.stamp.by == By::Product)
    return "Release a tile only after wgmma.wait_group, and wait for that before filling it again.";
  if (earlier.stamp.by == By::GroupCopy)
    return "That thread must commit the copy and wait with cp.async.bulk.wait_group.read, and a "
           "barrier must follow before another thread writes.";
  if (earlier.stamp.by == By::BarrierCopy && !earlier.writes)
    return "Wait until that copy's barrier has completed.";
  return "Wait until the tile has come and its readers have released it, before filling it again.";
}

/// Tells the debugger where to find both sides. `later` is the one that is running now.
void addParties(Fault& fault, const Block& owner, const Party& later,
                const SharedHistory::Race& race) {
  fault.array = owner.plan->sharedAt(race.offset).variable->name;
  for (const auto& [stamp, writes] : {later, Party{race.earlier, race.earlierWrote}})
    fault.parties.append({.block = static_cast<qint64>(owner.cluster->blocks[stamp.rank].index),
                          .thread = stamp.thread,
                          .address = race.offset,
                          .bytes = 1,
                          .writes = writes,
                          .line = owner.plan->lineOf(stamp.site),
                          .owner = owner.index});
}

Fault clusterRaceFault(const Block& owner, const Party& running, const SharedHistory::Race& race,
                       u32 unit) {
  const Cluster& cluster = *owner.cluster;
  const Plan& plan = *cluster.plan;
  Party earlier{race.earlier, race.earlierWrote};
  Party later = running;
  // A reader that does not wait may even come before the copy has started.
  if (later.writes && later.stamp.by == By::BarrierCopy && race.fresh) std::swap(earlier, later);
  const QString other = doerOf(cluster, earlier.stamp);
  const QString otherLine = plan.onLine(earlier.stamp.site);
  const auto deed = [&](const char* verb) {
    return QString("%1 %2 shared %3%4")
        .arg(doerOf(cluster, later.stamp), verb,
             sharedPlace(owner, race.offset, unit, later.stamp.rank),
             plan.onLine(later.stamp.site));
  };
  QString text;
  if (!later.writes && earlier.stamp.by == By::BarrierCopy) {
    text = QString(
               "%1 before waiting for the barrier of the copy that fills it%2. Wait for that "
               "mbarrier first, with the parity of this phase.")
               .arg(deed("reads"), otherLine);
  } else if (later.writes && !race.fresh &&
             (earlier.stamp.by != By::Thread ||
              (later.stamp.by != By::Thread && !earlier.writes))) {
    text = QString("%1 while %2 may still be %3 it%4. %5")
               .arg(deed("overwrites"), other, earlier.writes ? "filling" : "reading", otherLine,
                    overwriteRemedy(earlier));
  } else {
    text = QString("%1, and %2 %3 it%4, with no barrier between them.")
               .arg(deed(later.writes ? "writes" : "reads"), other,
                    earlier.writes ? "writes" : "reads", otherLine);
    if (race.mild) text += " Volatile does not make them wait for each other.";
    if (later.stamp.by == By::BarrierCopy && later.writes)
      text +=
          " Wait for the copy's mbarrier before using the tile, and start the copy only after a "
          "barrier that ends all earlier uses.";
    else if (earlier.stamp.rank != later.stamp.rank)
      text += " __syncthreads() does not reach from one block to another, as cluster.sync() does.";
  }
  if (const u32 wait = cluster.async[later.stamp.rank].untestedWait; wait != 0)
    text += " The wait" + plan.onLine(wait) + " may give up: repeat it until its result is true.";
  Fault fault = plan.faultAt(Fault::Kind::Race, text, later.stamp.site, earlier.stamp.site);
  fault.warning = race.mild;
  addParties(fault, owner, running, race);
  return fault;
}

bool allowsRaceAt(const Plan& plan, u32 offset) {
  return plan.allowedRaces.contains(plan.sharedAt(offset).variable->name);
}

void reportClusterRace(const Step& step, const Block& owner, const Party& later,
                       const SharedHistory::Race& race, u32 unit) {
  if (allowsRaceAt(step.plan(), race.offset)) return;
  const auto check = race.mild ? Findings::Check::VolatileRace : Findings::Check::SharedRace;
  step.block.effects->findings.add({check, later.stamp.site, race.earlier.site},
                                   step.block.moment(),
                                   [&] { return clusterRaceFault(owner, later, race, unit); });
}

void checkStarted(const Step& step, const Block& owner, Viewpoint& view, const Visitor& visitor) {
  if (view.sees({.actor = static_cast<u32>(owner.index), .time = 1, .by = By::Thread})) return;
  step.block.effects->findings.add({Findings::Check::EarlyVisit}, step.block.moment(), [&] {
    Fault fault = step.faultOf(
        Fault::Kind::Race, visitor.stamp.thread % kLanes,
        QString("accesses shared %1, which may not have started yet. Call cluster.sync() first.")
            .arg(sharedPlace(owner, visitor.offset, visitor.unit, step.block.rank)));
    fault.warning = true;
    return fault;
  });
}

const char* lateVisitRemedy(const Visitor& visitor) {
  if (visitor.kind != Visitor::Kind::Copy)
    return "Call cluster.sync() before any block of the cluster ends.";
  return visitor.stamp.by == By::GroupCopy
             ? "Commit the copy, and wait with cp.async.bulk.wait_group before the block ends."
             : "Wait for the copy's barrier before the block ends.";
}

Fault lateVisitFault(const Block& owner, const Visitor& visitor) {
  const Plan& plan = *owner.plan;
  static constexpr std::array kVerbs{"accesses shared", "arrives at the mbarrier", "uses shared"};
  const QString text =
      QString("%1 %2 %3%4, but %5 may have exited by then, and its shared memory goes with it. %6")
          .arg(doerOf(*owner.cluster, visitor.stamp), kVerbs[static_cast<int>(visitor.kind)],
               sharedPlace(owner, visitor.offset, visitor.unit, visitor.stamp.rank),
               plan.onLine(visitor.stamp.site), plan.blockName(owner.index),
               lateVisitRemedy(visitor));
  Fault fault = plan.faultAt(Fault::Kind::Race, text, visitor.stamp.site);
  // Kernels commonly get away with these, as their last stores take longer.
  fault.warning = visitor.kind != Visitor::Kind::Access;
  return fault;
}

void tellWatcher(const Step& step, const Block& owner, const SharedHistory::Request& request) {
  if (step.block.watcher != nullptr)
    step.block.watcher->onClusterAccess(
        step, {owner.index, request.offset, request.bytes, request.stamp.thread, request.writes});
}

}  // namespace

SharedStamp threadStamp(const Step& step, int lane) {
  const Access& access = step.instruction.access;
  const bool waits = access.waits && access.strength == Strength::Volatile;
  return {static_cast<u32>(step.block.index),
          step.block.ordering.causality().now(),
          static_cast<u16>(step.site <= UINT16_MAX ? step.site : 0),
          static_cast<u16>(step.thread(lane)),
          static_cast<u8>(step.block.rank),
          By::Thread,
          waits ? Strength::Atomic : access.strength};
}

SharedStamp agentStamp(const Step& step, By by, u32 agent, u32 time) {
  SharedStamp stamp = threadStamp(step, firstLane(step.lanes));
  stamp.by = by;
  stamp.actor = agent;
  stamp.time = time;
  return stamp;
}

Viewpoint viewpointOf(const Step& step, int lane, const VectorClock& others) {
  Past past = step.block.ordering.causality().pastOf(step.warp.index);
  past.known.join(others);
  return {std::move(past), step.block.cluster->index, step.block.index, step.thread(lane)};
}

QString threadOf(const Cluster& cluster, const SharedStamp& stamp) {
  return cluster.plan->who(stamp.thread, cluster.blocks[stamp.rank].index);
}

QString sharedPlace(const Block& owner, u32 offset, u32 unit, u32 reader) {
  const auto& [variable, start] = owner.plan->sharedAt(offset);
  QString name = variable->name;
  // Such kernels carve things of many types out of it, so an index would mislead.
  if (variable->kind == SharedVariable::Kind::Dynamic)
    name += QString(" (at byte %1)").arg(units::count(static_cast<i64>(offset - start)));
  else if (variable->bytes != unit)
    name = elementName(name, static_cast<i64>(offset - start), unit);
  return name + (owner.rank == reader ? "" : " of " + owner.plan->blockName(owner.index));
}

void AgentAccess::add(u32 offset, u32 bytes) {
  land(offset, bytes);
  tellWatcher(step_, owner_, request_);
}

void AgentAccess::reportAsLockstep() const {
  if (!outcome_.race) return;
  const SharedHistory::Race& race = *outcome_.race;
  step_.block.effects->findings.add(
      {Findings::Check::Lockstep, step_.site}, step_.block.moment(), [&] {
        Fault fault = clusterRaceFault(owner_, {request_.stamp}, race, unit_);
        fault.message +=
            " It works only while the four warps start a wgmma together, which PTX does not "
            "promise. Put a barrier of the warpgroup before the wgmma.";
        fault.warning = true;
        return fault;
      });
}

void AgentAccess::report() const {
  if (outcome_.race) {
    reportClusterRace(step_, owner_, {request_.stamp, request_.writes}, *outcome_.race, unit_);
    return;
  }
  // Any proxy fence of the block since the store is taken to serve.
  if (!outcome_.lastStore || outcome_.lastStore->earlier.time < owner_.async->lastProxyFence)
    return;
  const SharedHistory::Race& store = *outcome_.lastStore;
  const Plan& plan = step_.plan();
  if (allowsRaceAt(plan, store.offset)) return;
  step_.block.effects->findings.add(
      {Findings::Check::MissingProxyFence, store.earlier.site}, step_.block.moment(), [&] {
        const QString text =
            QString(
                "%1 reads shared %2%3, which %4 stored%5 with no proxy fence after it. On a GPU it "
                "may find what was there before. Put fence.proxy.async between the stores and the "
                "barrier that follows them.")
                .arg(doerOf(*owner_.cluster, request_.stamp),
                     sharedPlace(owner_, store.offset, unit_, owner_.rank), plan.onLine(step_.site),
                     plan.threadName(store.earlier.thread), plan.onLine(store.earlier.site));
        Fault fault = plan.faultAt(Fault::Kind::Race, text, step_.site, store.earlier.site);
        addParties(fault, owner_, {request_.stamp}, store);
        return fault;
      });
}

void checkClusterAccess(const Step& step, const Located& located, const Reach& reach,
                        Mask unchanged) {
  Viewpoint view = viewpointOf(step, 0);
  SharedStamp stamp = threadStamp(step, 0);
  stamp.needsFence = reach.writes && step.instruction.action == Action::Store;
  for (const Piece& piece : located.pieces()) {
    if (piece.space != Space::Shared) continue;
    Block& owner = ownerOf(step, located.addresses[firstLane(piece.lanes)]);
    for (const int lane : Lanes(piece.lanes)) {
      SharedHistory::Outcome outcome;
      stamp.thread = static_cast<u16>(step.thread(lane));
      view.moveTo(stamp.thread);
      const SharedHistory::Request request{located.offsets[lane], reach.bytes, stamp, reach.writes,
                                           hasLane(unchanged, lane)};
      // A copy that lands at its wait was heard of when it started.
      if (step.instruction.action != Action::AsyncWait) tellWatcher(step, owner, request);
      owner.async->history.add(request, view, outcome);
      if (outcome.race)
        reportClusterRace(step, owner, {stamp, reach.writes}, *outcome.race, reach.unit);
    }
    if (&owner == &step.block) continue;
    const Visitor visitor{Visitor::Kind::Access, stamp, located.offsets[stamp.thread % kLanes],
                          reach.unit};
    checkStarted(step, owner, view, visitor);
    noteVisitor(step, owner, visitor);
  }
}

void noteVisitor(const Step& step, Block& owner, Visitor visitor) {
  const SharedStamp& stamp = visitor.stamp;
  visitor.moment = step.block.moment();
  owner.async->visitors[{stamp.by, stamp.actor, stamp.thread / kLanes, stamp.site}] = visitor;
}

void checkVisitors(Cluster& cluster) {
  for (Block& block : cluster.blocks) {
    if (block.async->visitors.empty()) continue;
    Past past;
    for (const Warp& warp : block.warps)
      past.known.join(block.ordering.causality().pastOf(warp.index).known);
    Viewpoint atExit(past, cluster.index, block.index, 0);
    for (const auto& entry : block.async->visitors) {
      const Visitor& visitor = entry.second;
      if (atExit.sees(visitor.stamp)) continue;
      block.effects->findings.add({Findings::Check::LateVisit, visitor.stamp.site}, visitor.moment,
                                  [&] { return lateVisitFault(block, visitor); });
    }
  }
}

}  // namespace kernelpad::sim
