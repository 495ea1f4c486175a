#include "core/engine/debugger/searches.h"

#include "core/base/units.h"
#include "core/engine/debugger/evaluator.h"

namespace kernelpad::sim {
namespace {

/// A launch that the time limit has cut short may still hold what is sought.
void requireInTime(const Replay& replay, const GridOutcome& outcome,
                   Pace::Clock::time_point start) {
  if (Pace::secondsSince(start) > replay.limitSeconds() ||
      (!outcome.complete && endingOf(outcome).tooLarge))
    leadsNowhere(QString("The search was not finished after %1. The debug build is slow, so give "
                         "the simulator a smaller size.")
                     .arg(units::seconds(replay.limitSeconds())));
}

class BreakpointSearch final : public StepWatcher {
  /// A block, a warp and a step.
  using Key = std::array<qint64, 3>;

 public:
  BreakpointSearch(const SourceMap& map, const QList<Breakpoint>& breakpoints, bool backward)
      : StepWatcher(map), backward_(backward) {
    for (const Breakpoint& breakpoint : breakpoints) {
      const std::optional<CodeLine> at = map.withCode(breakpoint.at);
      if (!at) continue;
      Wanted& wanted = wanted_.emplace_back(Wanted{*at, breakpoint});
      if (breakpoint.condition.trimmed().isEmpty()) continue;
      const Result<WatchExpression> condition = parseWatchExpression(breakpoint.condition);
      if (!condition) refuse(breakpoint, condition.error().message);
      wanted.condition = *condition;
    }
  }

  bool isIdle() const { return wanted_.empty(); }
  void startFrom(const DebugPlace& place) {
    (backward_ ? below_ : above_) = {place.block, place.warp, place.step};
  }
  bool isDoneAt(u64 block) const { return std::cmp_greater(block, below_[0]); }
  /// A line may have a variable at some visits only, as a `for` or a template may. So a condition
  /// is at fault only if it has had a meaning at none.
  void requireMeaning() const {
    for (const Wanted& wanted : wanted_)
      if (!wanted.error.isEmpty() && !wanted.hadMeaning) refuse(wanted.breakpoint, wanted.error);
  }

  std::optional<BreakpointHit> hit;

 private:
  struct Wanted {
    CodeLine at;
    Breakpoint breakpoint;
    std::optional<WatchExpression> condition;
    QString error;
    bool hadMeaning = false;
  };

  [[noreturn]] static void refuse(const Breakpoint& breakpoint, const QString& why) {
    leadsNowhere(
        QString("The condition on line %1 cannot be tested. %2").arg(breakpoint.at.line).arg(why));
  }

  bool follows(const Step& step) const override {
    const auto block = static_cast<qint64>(step.block.index);
    return Key{block, step.warp.index, INT64_MAX} > above_ &&
           Key{block, step.warp.index, 0} < below_;
  }

  Mask lanesHolding(Wanted& wanted, const Step& step) const try {
    if (!wanted.condition) return step.lanes;
    const FrameView view(map_, step, step.frame, step.instruction);
    Mask lanes = 0;
    for (const int lane : Lanes(step.lanes))
      if (Evaluator(view, lane).holds(*wanted.condition)) lanes |= laneBit(lane);
    wanted.hadMeaning = true;
    return lanes;
  } catch (const Meaningless& meaningless) {
    wanted.error = meaningless.sentence;
    return 0;
  }

  void onStop(const Step& step, const Stop& stop) override {
    const Key key{static_cast<qint64>(step.block.index), step.warp.index, stop.number};
    if (stop.resumed || key <= above_ || key >= below_ || stop.number >= DebugView::kMostSteps)
      return;
    for (Wanted& wanted : wanted_) {
      const Mask lanes = wanted.at == stop.at ? lanesHolding(wanted, step) : 0;
      if (lanes == 0) continue;
      hit = {{0, key[0], key[1], key[2], firstLane(lanes)},
             lanes,
             wanted.breakpoint.condition.trimmed()};
      const bool isNearest = !backward_ && key[0] == above_[0] && key[1] == above_[1];
      (backward_ ? above_ : below_) = key;
      if (isNearest) throw SeenEnough{};
      return;
    }
  }

  bool backward_;
  std::vector<Wanted> wanted_;
  /// A better hit lies between these.
  Key above_{0, 0, -1};
  Key below_{INT64_MAX, 0, 0};
};

/// `ownBlock` is that of the place which the search starts from, or -1 in another launch.
GridOutcome runSearch(Replay& replay, qint64 launch, BreakpointSearch& search, qint64 ownBlock,
                      bool backward) {
  // That block is quick to run, and mostly has the answer.
  if (ownBlock >= 0 && backward) {
    BreakpointSearch near = search;
    replay.runBlock(launch, ownBlock, near);
    if (near.hit && near.hit->place.block == ownBlock) {
      search.hit = near.hit;
      return {.complete = true};
    }
  }
  return replay.runBlocks(launch, search, backward ? 0 : std::max<qint64>(ownBlock, 0),
                          std::bind_front(&BreakpointSearch::isDoneAt, &search));
}

class AccessSearch final : public StepWatcher {
 public:
  AccessSearch(const SourceMap& map, const AccessWanted& wanted)
      : StepWatcher(map), wanted_(wanted) {}

  void onAccess(const Step& step, const Located& located, u32 bytes,
                WarpAccess::Kind kind) override {
    if (wanted_.owner || (kind != WarpAccess::Kind::Load) != wanted_.writes) return;
    for (const int lane : Lanes(step.lanes & step.instruction.access.lanes)) {
      if (note(step, lane, located.addresses[lane], bytes))
        unread_ =
            step.instruction.action == Action::Store || step.instruction.action == Action::Atomic;
    }
  }

  void onBulkWrite(const Step& step, u64 address, u32 bytes) override {
    if (!wanted_.owner) note(step, firstLane(step.lanes), address, bytes);
  }

  void onClusterAccess(const Step& step, const ClusterAccess& access) override {
    if (wanted_.owner == access.owner && wanted_.writes == access.writes)
      note(step, access.thread % kLanes, access.offset, access.bytes);
  }

  void afterInstruction(const Step& step) override {
    if (!std::exchange(unread_, false)) return;
    const FrameView view(map_, step, step.frame, step.instruction);
    if (const auto bytes = view.bytesAt(wanted_.address, wanted_.bytes, found->thread % kLanes))
      found->bytes =
          QByteArrayView(bytes->data, static_cast<qsizetype>(wanted_.bytes)).toByteArray();
  }

  std::optional<AccessFound> found;

 private:
  bool follows(const Step& step) const override {
    return wanted_.before && step.block.moment() == *wanted_.before;
  }
  void onInstruction(const Step& /*step*/) override { throw SeenEnough{}; }

  bool note(const Step& step, int lane, u64 address, u32 bytes) {
    if (address >= wanted_.address + wanted_.bytes || wanted_.address >= address + bytes ||
        wanted_.block.value_or(step.block.index) != step.block.index ||
        wanted_.thread.value_or(step.thread(lane)) != step.thread(lane) ||
        (wanted_.line && wanted_.line != step.plan().lineOf(step.site)))
      return false;
    found = {step.block.moment(), step.thread(lane)};
    return true;
  }

  const AccessWanted& wanted_;
  bool unread_ = false;
};

class WarpSearch final : public StepWatcher {
 public:
  WarpSearch(const SourceMap& map, Moment moment) : StepWatcher(map), moment_(moment) {}

  int warp = 0;

 private:
  bool follows(const Step& step) const override { return step.block.moment() == moment_; }
  void onInstruction(const Step& step) override {
    warp = step.warp.index;
    throw SeenEnough{};
  }

  Moment moment_;
};

/// 0 if they have nothing in common.
int likenessOfFaults(const Fault& found, const Fault& like) {
  if (found.kind != like.kind || found.timeout != like.timeout || found.tooLarge) return 0;
  if (found.line == like.line) return found.otherLine == like.otherLine ? 4 : 3;
  return found.otherLine == like.line ? 3 : 2;
}

}  // namespace

std::optional<BreakpointHit> findBreakpoint(Replay& replay, const QList<Breakpoint>& breakpoints,
                                            const std::optional<DebugPlace>& from, bool backward) {
  const auto start = Pace::Clock::now();
  for (qint64 launch = from ? from->launch : 0; launch >= 0 && launch < replay.size();
       launch += backward ? -1 : 1) {
    BreakpointSearch search(*replay.at(launch).map, breakpoints, backward);
    if (search.isIdle()) continue;
    const bool isOwn = from && launch == from->launch;
    if (isOwn) search.startFrom(*from);
    const GridOutcome outcome =
        runSearch(replay, launch, search, isOwn ? from->block : -1, backward);
    if (search.hit && (!backward || outcome.complete || !endingOf(outcome).tooLarge)) {
      search.hit->place.launch = launch;
      return search.hit;
    }
    search.requireMeaning();
    requireInTime(replay, outcome, start);
    if (!outcome.complete && !backward) break;
  }
  return std::nullopt;
}

std::optional<AccessFound> findAccess(Replay& replay, qint64 launch, const AccessWanted& wanted) {
  const auto start = Pace::Clock::now();
  AccessSearch search(*replay.at(launch).map, wanted);
  // A block runs with the rest of its cluster.
  const bool inOneBlock =
      wanted.block && (wanted.owner || !wanted.before || wanted.before->block == *wanted.block);
  requireInTime(replay,
                inOneBlock ? replay.runBlock(launch, *wanted.block, search)
                           : replay.runBlocks(launch, search),
                start);
  return search.found;
}

int warpAt(Replay& replay, qint64 launch, Moment moment) {
  WarpSearch search(*replay.at(launch).map, moment);
  replay.runBlock(launch, moment.block, search);
  return search.warp;
}

std::optional<Fault> findFault(Replay& replay, const Fault& like) {
  const auto start = Pace::Clock::now();
  const std::optional<Instant>& known = like.instant;
  const auto isDoneAt = [&](u64 block) { return known && std::cmp_greater(block, known->block); };
  const auto rank = [&](const Fault& found) {
    return found.instant
               ? std::max(likenessOfFaults(found, like), found.warning || like.warning ? 0 : 1)
               : 0;
  };
  std::optional<Fault> best;
  for (qint64 launch = known ? std::max<qint64>(known->launch, 0) : 0; launch < replay.size();
       ++launch) {
    StepWatcher watcher(*replay.at(launch).map);
    const GridOutcome outcome = replay.runBlocks(launch, watcher, 0, isDoneAt);
    for (const Fault& found : outcome.faults) {
      if (rank(found) <= (best ? rank(*best) : 0)) continue;
      best = found;
      best->instant->launch = launch;
    }
    if (known || !outcome.complete || (best && rank(*best) > 2) ||
        Pace::secondsSince(start) > replay.limitSeconds())
      break;
  }
  return best;
}

}  // namespace kernelpad::sim
