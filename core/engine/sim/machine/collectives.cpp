#include <algorithm>

#include "core/engine/sim/machine/definedness.h"
#include "core/engine/sim/machine/synchronisation.h"

namespace kernelpad::sim {
namespace {

/// What the waiting lanes of a warp bring. They may be at different instructions.
struct Meeting {
  Row values;
  std::array<Mask, kLanes> members;
  std::array<Collective, kLanes> kinds;
  Mask waiting = 0;
  Mask tainted = 0;
  /// Only with tainted lanes.
  std::unique_ptr<TaintRow> taints;

  void add(const Step& step) {
    const Operand value = step.instruction.sources[1];
    const Row& masks = step.source(0);
    const Row& row = step.read(value);
    const u64 width = step.instruction.mode.type.mask();
    waiting |= step.lanes;
    for (const int lane : Lanes(step.lanes)) {
      members[lane] = static_cast<Mask>(masks[lane]);
      kinds[lane] = step.instruction.collective;
      values[lane] = row[lane] & width;
    }
    for (const int lane : Lanes(step.lanes & step.frame.taints.lanes(value))) {
      if (!taints) taints = std::make_unique<TaintRow>();
      (*taints)[lane] = step.frame.taints.of(value, lane);
      tainted |= laneBit(lane);
    }
  }

  /// The waiting lanes that are in the same collective as this one.
  Mask groupOf(int lane) const {
    Mask group = 0;
    for (const int other : Lanes(waiting))
      if (members[other] == members[lane] && kinds[other] == kinds[lane]) group |= laneBit(other);
    return group;
  }

  Mask holding(Mask group, u64 value) const {
    Mask lanes = 0;
    for (const int lane : Lanes(group))
      if (values[lane] == value) lanes |= laneBit(lane);
    return lanes;
  }
};

/// The lane that a shuffle reads, or none if that is out of range.
std::optional<int> shuffleSource(Collective kind, int lane, u64 b, u64 c) {
  const auto distance = static_cast<int>(b & 31U);
  const auto segment = static_cast<int>((c >> 8) & 31U);
  const int bound = (lane & segment) | (static_cast<int>(c & 31U) & ~segment);
  if (kind == Collective::ShuffleUp)
    return lane - distance >= bound ? std::optional(lane - distance) : std::nullopt;
  int source = (lane & segment) | (distance & ~segment);
  if (kind == Collective::ShuffleDown) source = lane + distance;
  if (kind == Collective::ShuffleButterfly) source = lane ^ distance;
  return source <= bound ? std::optional(source) : std::nullopt;
}

void writeOutcome(const Step& step, const Row& values, const Row& predicates) {
  const std::vector<Operand>& results = step.instruction.results;
  step.write(results[0], values);
  if (results.size() == 2) step.write(results[1], predicates);
}

void shuffle(const Step& step, const Meeting& meeting, Mask group) {
  const Row& distances = step.source(2);
  const Row& bounds = step.source(3);
  Row values;
  Row inRange;
  std::array<int, kLanes> sources;
  for (const int lane : Lanes(step.lanes)) {
    const auto source =
        shuffleSource(step.instruction.collective, lane, distances[lane], bounds[lane]);
    sources[lane] = source.value_or(lane);
    inRange[lane] = source ? 1 : 0;
    values[lane] = hasLane(group, sources[lane]) ? meeting.values[sources[lane]] : 0;
  }
  writeOutcome(step, values, inRange);
  if (!step.plan().checked || (group == kAllLanes && meeting.tainted == 0)) return;
  for (const int lane : Lanes(step.lanes)) {
    const int source = sources[lane];
    const Origin absent{.address = (u64{meeting.members[lane]} << 32) + source,
                        .site = step.site,
                        .thread = static_cast<u16>(step.thread(lane)),
                        .cause = Origin::Cause::Shuffle};
    if (!hasLane(group, source))
      step.frame.taints.set(step.instruction.results[0], lane, {~u64{0}, absent});
    else if (hasLane(meeting.tainted, source))
      step.frame.taints.set(step.instruction.results[0], lane, (*meeting.taints)[source]);
  }
}

/// The result of a collective that gives all of its lanes the same.
u64 commonOutcome(const Instruction& instruction, const Meeting& meeting, Mask group) {
  const u64 first = meeting.values[firstLane(group)];
  const Mask votes = meeting.holding(group, 1);
  switch (instruction.collective) {
    case Collective::All:
      return votes == group ? 1 : 0;
    case Collective::Any:
      return votes != 0 ? 1 : 0;
    case Collective::Uniform:
      return votes == 0 || votes == group ? 1 : 0;
    case Collective::MatchAll:
      return meeting.holding(group, first) == group ? group : 0;
    case Collective::Reduce: {
      u64 total = first;
      for (const int lane : Lanes(group & (group - 1)))
        total = instruction.update({total, meeting.values[lane]}, instruction.mode);
      return total;
    }
    default:
      return votes;
  }
}

void combine(const Step& step, const Meeting& meeting, Mask group) {
  const Collective kind = step.instruction.collective;
  Row values = broadcast(commonOutcome(step.instruction, meeting, group));
  if (kind == Collective::MatchAny)
    for (const int lane : Lanes(step.lanes))
      values[lane] = meeting.holding(group, meeting.values[lane]);
  writeOutcome(step, values, broadcast(values[0] != 0 ? 1 : 0));
  const Mask tainted = meeting.tainted & group;
  if (tainted == 0) return;
  Taint taint{kind == Collective::Ballot ? tainted : ~u64{0},
              (*meeting.taints)[firstLane(tainted)].origin};
  taint.origin.computed = true;
  for (const int lane : Lanes(step.lanes))
    step.frame.taints.set(step.instruction.results[0], lane, taint);
}

/// Lanes that have exited need not come, but those that went on with their work should have. Only
/// the second pass looks, since the optimiser merges the stores of lanes that leave with the rest.
void checkAbsentLanes(const Step& step, const Path& path, Mask members) {
  const Plan& plan = step.plan();
  for (const auto& departure : step.block.departures) {
    const int thread = departure.second;
    if (thread / kLanes != step.warp.index || !hasLane(members, thread % kLanes) ||
        !liesBeyond(plan, path, departure.first.instruction))
      continue;
    step.block.effects->findings.add(
        {Findings::Check::BypassedWarpFunction, step.site}, step.block.moment(), [&] {
          return plan.program->symbols().placed(
              {.kind = Fault::Kind::Barrier,
               .message =
                   QString("%1 calls a warp function with the mask %2, but lane %3 "
                           "does not, and does the work%4. A mask must name only "
                           "lanes that make the call with that same mask.")
                       .arg(sentence(step.who(firstLane(step.lanes))), maskText(members),
                            QString::number(thread % kLanes), plan.onLine(departure.first.site)),
               .warning = true,
               .asWritten = true},
              step.site);
        });
    return;
  }
}

void complete(Block& block, Warp& warp, const Meeting& meeting, Mask group) {
  block.ordering.syncLanes(warp.index, group, group == warp.live);
  for (size_t index = 0; index < warp.paths.size(); ++index) {
    Path& path = warp.paths[index];
    if (path.state != Path::State::AtCollective || (path.lanes & group) == 0) continue;
    const Step step = stepAt(block, warp, path).with(path.lanes & group);
    const Mask members = meeting.members[firstLane(group)];
    if (members != group && block.plan->program->symbols().secondPass())
      checkAbsentLanes(step, path, members);
    const Collective kind = step.instruction.collective;
    if (kind >= Collective::All)
      combine(step, meeting, group);
    else if (kind != Collective::Sync)
      shuffle(step, meeting, group);
    path.lanes &= ~group;
    warp.add(path.onwards(step.lanes));
  }
  std::erase_if(warp.paths, [](const Path& path) { return path.lanes == 0; });
}

}  // namespace

QString maskText(Mask mask) { return QString("0x%1").arg(mask, 8, 16, QChar('0')); }

void arriveAtCollective(const Step& step, Path path) {
  for (const size_t index : {0, 2, 3})
    requireDefined(step, step.instruction.sources[index], "to choose lanes");
  const Row& members = step.source(0);
  for (const int lane : Lanes(step.lanes))
    if (!hasLane(static_cast<Mask>(members[lane]), lane))
      step.fail(
          Fault::Kind::Barrier, lane,
          QString("calls a warp function with the mask %1, which leaves out its own lane, %2.")
              .arg(maskText(static_cast<Mask>(members[lane])))
              .arg(lane));
  path.state = Path::State::AtCollective;
  step.warp.add(std::move(path));
  settleCollectives(step.block, step.warp);
}

void settleCollectives(Block& block, Warp& warp) {
  Meeting meeting;
  for (const Path& path : warp.paths)
    if (path.state == Path::State::AtCollective) meeting.add(stepAt(block, warp, path));
  for (Mask left = meeting.waiting; left != 0;) {
    const Mask group = meeting.groupOf(firstLane(left));
    if ((meeting.members[firstLane(left)] & warp.live) == group)
      complete(block, warp, meeting, group);
    left &= ~group;
  }
}

}  // namespace kernelpad::sim
