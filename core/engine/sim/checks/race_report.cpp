#include "core/engine/sim/checks/race_report.h"

namespace kernelpad::sim {
namespace {

bool isAtomicWrite(const RacingAccess& party) {
  return party.writes && party.step.who.sync >= SyncKind::Update;
}

QString deedOf(const RacingAccess& party, const QString& object) {
  if (isAtomicWrite(party)) return "updates " + object + " atomically";
  return (party.writes ? "writes " : "reads ") + object;
}

QString remedyForUnordered(const GlobalRace& race, const Plan& plan) {
  const RacingAccess& earlier = race.earlier;
  const RacingAccess& later = race.later;
  const AccessStamp& first = earlier.step;
  const AccessStamp& second = later.step;
  const bool sameBlock = first.when.block == second.when.block;
  const QString barrier = first.warp() == second.warp() ? "__syncwarp()" : "__syncthreads()";
  QString text;
  if (first.who.sync == SyncKind::Volatile || second.who.sync == SyncKind::Volatile)
    text = "Volatile does not make them wait for each other. ";
  if (plan.workspace && !sameBlock && !(earlier.writes && later.writes))
    return text + "Put grid.sync() between the two.";
  if (plan.blocksTogether() > 1 && !sameBlock && !(earlier.writes && later.writes))
    text += "Within a cluster, cluster.sync() can order them. ";
  if (race.followsAPoll && !sameBlock && !isAtomicWrite(later))
    return text +
           "If a flag or a counter is meant to order them, call __threadfence() before setting "
           "it, and __syncthreads() where one thread sets it, or waits for it, for its block.";
  if (isAtomicWrite(earlier) != isAtomicWrite(later))
    return "An atomic guards only against other atomics. " +
           (sameBlock ? "Put " + barrier +
                            " between the two. If their order does not matter, you can make both "
                            "atomic instead."
                      : "Set a first value, or read a result, in a launch of its own.");
  if (earlier.writes && later.writes && race.sameValue)
    return text + "They store the same value this time. Is an index wrong, or the work done twice?";
  if (earlier.writes && later.writes)
    return text +
           "Which value stays is a matter of chance on a GPU. Is an index wrong? Give each thread "
           "an element of its own, or use an atomic such as atomicAdd.";
  if (!sameBlock)
    return text +
           "Blocks run in any order, and __syncthreads() does not reach from one to another. Use "
           "an atomic, write to a second buffer, or split the work into two launches.";
  if (first.warp() == second.warp()) text += "Even threads of one warp need not run in step. ";
  return text + "Write to a second buffer, use an atomic, or put " + barrier + " between the two.";
}

QString explanationOf(const GlobalRace& race, const Plan& plan) {
  const bool sameBlock = race.earlier.step.when.block == race.later.step.when.block;
  switch (race.cause) {
    case RaceCause::AtomicScope:
      return ". An atomic of block scope, such as atomicAdd_block, is not atomic between blocks. "
             "Give it the scope of the device.";
    case RaceCause::FenceScope:
      return ". A flag or lock lies between them, but does not carry the order from one block to "
             "another. The writer needs __threadfence(), not __threadfence_block(), or a release "
             "at "
             "device scope. A relaxed reader needs an acquire, or __threadfence() after it.";
    case RaceCause::UnfencedLock:
      return QString(
                 ". Both hold a lock, but one may see stale data. Call %1 right after taking "
                 "the lock.")
          .arg(sameBlock ? "__threadfence_block()" : "__threadfence()");
    default:
      break;
  }
  const bool locked =
      race.earlier.step.who.hold != LockState::None && race.later.step.who.hold != LockState::None;
  return ", with nothing to order them. " +
         (locked ? "Both hold a lock: it must be the same one, with __threadfence() before it is "
                   "given back."
                 : remedyForUnordered(race, plan));
}

}  // namespace

Fault describeRace(const GlobalRace& race, const Plan& plan) {
  const Region& region = *race.region;
  const bool scalar = region.elementBytes == 0 && region.bytes == race.unit;
  const QString element =
      scalar ? region.name : elementName(region, region.base + race.offset, race.unit);
  const auto clause = [&](const RacingAccess& party, const QString& object) {
    return plan.who(party.step.thread(), party.step.when.block) + ' ' + deedOf(party, object) +
           plan.onLine(party.step.who.site);
  };
  const QString text = clause(race.later, element) + ", and " + clause(race.earlier, "it") +
                       explanationOf(race, plan) +
                       " If the race is meant, add: //> allow race in " + region.name;
  Fault fault =
      plan.warningAt(Fault::Kind::Race, text, race.later.step.who.site, race.earlier.step.who.site);
  fault.array = region.name;
  for (const RacingAccess* party : {&race.later, &race.earlier})
    fault.parties.append({party->step.when.block, party->step.thread(), region.base + race.offset,
                          race.unit, party->writes, plan.lineOf(party->step.who.site)});
  return fault;
}

}  // namespace kernelpad::sim
