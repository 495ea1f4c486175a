#include "core/engine/debugger/debug_session.h"

#include <QFileInfo>

#include <ranges>

#include "core/base/units.h"
#include "core/engine/debugger/optimised_accesses.h"
#include "core/engine/debugger/shown_values.h"
#include "core/engine/debugger/view_taker.h"

namespace kernelpad::sim {
namespace {

/// Finds where an expression's value lies, and what it is, at one step.
class ValueLocator final : public StepWatcher {
 public:
  ValueLocator(const SourceMap& map, const DebugQuery& query) : StepWatcher(map), query_(query) {}

  AccessWanted wanted;
  QByteArray bytes;
  QString text;

 private:
  bool follows(const Step& step) const override { return isOfWarp(step, query_.place); }

  void onStop(const Step& step, const Stop& stop) override {
    if (stop.number != query_.place.step) return;
    const auto calls = callsOf(map_, step);
    const auto [frame, instruction] =
        calls[std::clamp<qint64>(query_.frame, 0, std::ssize(calls) - 1)];
    try {
      locate(FrameView(map_, step, *frame, *instruction));
    } catch (const Meaningless& meaningless) {
      leadsNowhere(meaningless.sentence);
    }
    throw SeenEnough{};
  }

  void locate(const FrameView& view) {
    const QString& name = query_.move.expression;
    const Result<WatchExpression> expression = parseWatchExpression(name);
    if (!expression) leadsNowhere(expression.error().message);
    const int lane = query_.place.lane;
    const Evaluator evaluator(view, lane);
    const Datum datum = evaluator.evaluate(*expression);
    if (!datum.address)
      leadsNowhere(name + " is not a variable or an element, so no line sets it.");
    const Datum value = evaluator.read(datum);
    if (value.state == ValueState::Unset && datum.state == ValueState::Known)
      leadsNowhere("Nothing has set " + name + " yet.");
    const u64 count =
        datum.fieldBits != 0 ? (datum.fieldShift + datum.fieldBits + 7) / 8 : datum.type->bytes;
    const std::optional<ByteView> held = view.bytesAt(*datum.address, count, lane);
    if (datum.state != ValueState::Known || !held)
      leadsNowhere(QString("Lane %1 has no %2 here.").arg(lane).arg(name));
    const Step& step = view.step();
    wanted = {.address = *datum.address, .bytes = count, .before = step.block.moment()};
    const u64 slot = layout::slotOf(wanted.address);
    if (slot >= layout::kSharedSlot && slot <= layout::kParameterSlot)
      wanted.block = step.block.index;
    if (slot == layout::kLocalSlot) wanted.thread = step.thread(lane);
    bytes = QByteArrayView(held->data, static_cast<qsizetype>(count)).toByteArray();
    text = valueText(view, value, lane);
  }

  const DebugQuery& query_;
};

/// The same lane if it runs the step, and else the first that does.
int activeLane(int lane, Mask lanes) { return hasLane(lanes, lane) ? lane : firstLane(lanes); }

QString tooManySteps() {
  return QString("The debugger follows only the first %1 steps of a warp.")
      .arg(units::count(DebugView::kMostSteps));
}

}  // namespace

class DebugSession::TimelineRecorder final : public StepWatcher {
 public:
  TimelineRecorder(const SourceMap& map, const DebugPlace& warp)
      : StepWatcher(map), timeline{warp} {}

  Timeline timeline;

 private:
  bool follows(const Step& step) const override { return isOfWarp(step, timeline.warp); }

  void onStop(const Step& /*step*/, const Stop& stop) override {
    if (stop.number == DebugView::kMostSteps) {
      timeline.cutAt = stop.instant;
      throw SeenEnough{};
    }
    timeline.stops.push_back(stop);
  }

  void onInstruction(const Step& step) override {
    const Instruction& instruction = step.instruction;
    if (waitsAtBarrier(instruction) && !timeline.stops.empty())
      timeline.stops.back().barrier = true;
    const bool exits = instruction.action == Action::Exit ||
                       (instruction.action == Action::Return && step.frame.depth == 0);
    timeline.hasExited = exits && !instruction.guard && step.lanes == step.warp.live;
    if (timeline.hasExited) throw SeenEnough{};
  }
};

const DebugSession::Timeline& DebugSession::timelineOf(const DebugPlace& place) {
  const DebugPlace warp{place.launch, place.block, place.warp};
  if (timeline_.warp != warp) {
    TimelineRecorder recorder(*replay_.at(place.launch).map, warp);
    const GridOutcome outcome = replay_.runBlock(place.launch, place.block, recorder);
    timeline_ = std::move(recorder.timeline);
    if (!outcome.complete) timeline_.ending = endingOf(outcome);
  }
  if (timeline_.stops.empty())
    leadsNowhere(timeline_.ending ? "That warp never starts. " + timeline_.ending->message
                                  : "That warp runs no line of your own code.");
  return timeline_;
}

DebugPlace DebugSession::placeAt(qint64 launch, Moment moment, int thread,
                                 std::optional<int> line) {
  DebugPlace place{launch, static_cast<qint64>(moment.block), thread / kLanes, -1, thread % kLanes};
  const Timeline& timeline = timelineOf(place);
  if (timeline.cutAt && moment.step >= *timeline.cutAt) leadsNowhere(tooManySteps());
  for (const Stop& stop : timeline.stops | std::views::reverse) {
    if (stop.instant > moment.step || !hasLane(stop.lanes, place.lane)) continue;
    const bool fits = !line || stop.at == CodeLine{0, *line};
    if (place.step < 0 || fits) place.step = stop.number;
    if (fits) break;
  }
  return place;
}

QString DebugSession::who(const DebugPlace& place) const {
  const Launch& launch = replay_.at(place.launch).launch;
  const Plan names{.grid = launch.grid, .block = launch.block};
  return names.who(static_cast<int>(place.warp) * kLanes + place.lane, place.block);
}

QString DebugSession::where(const DebugPlace& place) {
  const CodeLine at = timelineOf(place).stops[std::max<qint64>(place.step, 0)].at;
  const QString file = QFileInfo(replay_.at(place.launch).map->named(at).file).fileName();
  return QString("on line %1").arg(at.line) + (at.file == 0 ? QString() : " of " + file);
}

DebugSession::Arrival DebugSession::stepWithinWarp(DebugPlace place, const DebugMove& move) {
  using enum DebugMove::Kind;
  const Timeline& timeline = timelineOf(place);
  const std::vector<Stop>& stops = timeline.stops;
  const Stop& from = stops[place.step];
  if (move.kind == Out && from.depth == 0)
    leadsNowhere("This is the kernel itself, so there is no call to step out of.");
  const auto isWanted = [&](const Stop& stop) {
    if (move.kind == ToBarrier) return stop.barrier;
    // Going back, a line is met at its start, and not where a call has returned to it.
    if (move.kind != Into && stop.resumed && move.backward) return false;
    if (move.kind == Into || stop.depth < from.depth) return true;
    return move.kind == Over && stop.depth == from.depth && !stop.resumed;
  };
  const qint64 direction = move.backward ? -1 : 1;
  for (place.step += direction; place.step >= 0 && place.step < std::ssize(stops);
       place.step += direction)
    if (isWanted(stops[place.step])) return {place};
  if (move.backward) leadsNowhere("This is the warp's first step.");
  if (timeline.cutAt) leadsNowhere(tooManySteps());
  if (move.kind == ToBarrier) leadsNowhere("This warp comes to no further barrier.");
  // A call that was stepped over may never return.
  if (--place.step != from.number) return {place};
  leadsNowhere(timeline.ending ? "The launch ends here, with its fault."
                               : "This is the warp's last step.");
}

DebugSession::Arrival DebugSession::toLine(DebugPlace place, const SourceLine& line) {
  const std::optional<CodeLine> wanted = replay_.at(place.launch).map->withCode(line);
  std::optional<Arrival> passed;
  for (const Stop& stop : timelineOf(place).stops) {
    if (stop.at != wanted || stop.resumed) continue;
    const DebugPlace visit{place.launch, place.block, place.warp, stop.number,
                           activeLane(place.lane, stop.lanes)};
    if (stop.number > place.step) return {visit};
    if (!passed)
      passed = Arrival{visit, "The warp does not come here again, so this is its first visit."};
  }
  if (passed) return *passed;
  if (const std::optional<BreakpointHit> hit =
          findBreakpoint(replay_, {{line}}, std::nullopt, false))
    return {hit->place, "This is the first warp that comes to this line."};
  leadsNowhere(QString("No thread of this run comes to line %1.").arg(line.line));
}

DebugSession::Arrival DebugSession::toBreakpoint(const DebugPlace& place, const DebugMove& move) {
  if (move.breakpoints.isEmpty())
    leadsNowhere("There is no breakpoint. Click left of a line to set one.");
  const std::optional<BreakpointHit> hit =
      findBreakpoint(replay_, move.breakpoints, place, move.backward);
  if (!hit) {
    const bool conditional = std::ranges::any_of(
        move.breakpoints, [](const Breakpoint& each) { return !each.condition.isEmpty(); });
    leadsNowhere(QString("No thread stops at a breakpoint %1 this step.")
                     .arg(move.backward ? "before" : "after") +
                 (conditional ? " A condition is tested before its line runs." : ""));
  }
  Arrival arrival{hit->place};
  if (hit->condition.isEmpty()) {
    arrival.place.lane = activeLane(place.lane, hit->lanes);
    return arrival;
  }
  const int others = std::popcount(hit->lanes) - 1;
  arrival.remark =
      hit->condition + " holds for " + who(hit->place) +
      (others > 0 ? ", and for " + units::counted(others, "more lane") + " of its warp." : ".");
  return arrival;
}

DebugSession::Arrival DebugSession::toOrigin(const DebugQuery& query) {
  const QString& name = query.move.expression;
  qint64 launch = query.place.launch;
  ValueLocator value(*replay_.at(launch).map, query);
  replay_.runBlock(launch, query.place.block, value);
  AccessWanted wanted = value.wanted;
  std::optional<AccessFound> found = findAccess(replay_, launch, wanted);
  wanted.before.reset();
  const auto start = Pace::Clock::now();
  while (!found && !wanted.block && launch > 0) {
    if (Pace::secondsSince(start) > replay_.limitSeconds())
      leadsNowhere(
          QString(
              "No thread has written %1 since launch %2. There was no time to look further back.")
              .arg(name)
              .arg(launch + 1));
    found = findAccess(replay_, --launch, wanted);
  }
  // Other bytes than the thread left were written by something that is not a thread's store.
  const bool stands = found && (found->bytes.isEmpty() || found->bytes == value.bytes);
  if (!stands && !wanted.block)
    leadsNowhere(name + " has its value from the host, which set it before the launch.");
  if (!stands && layout::slotOf(wanted.address) == layout::kSharedSlot)
    leadsNowhere(name +
                 " was written by an asynchronous copy, or by another block of the cluster.");
  const DebugPlace place =
      stands ? placeAt(launch, found->moment, found->thread) : DebugPlace{.step = -1};
  if (place.step < 0)
    leadsNowhere(name + " is an argument of the launch, and no line has changed it.");
  return {place, QString("%1 was set%2 by %3, %4.")
                     .arg(name, value.text.isEmpty() ? QString() : " to " + value.text, who(place),
                          where(place))};
}

DebugSession::Arrival DebugSession::toWriter(const Element& element) {
  const AccessWanted wanted{element.span.address, static_cast<u64>(element.span.bytes)};
  const auto start = Pace::Clock::now();
  for (qint64 launch = replay_.size() - 1; launch >= 0; --launch) {
    if (const std::optional<AccessFound> found = findAccess(replay_, launch, wanted)) {
      const DebugPlace place = placeAt(launch, found->moment, found->thread);
      return {
          place,
          QString("%1 was last written by %2, %3.").arg(element.name, who(place), where(place))};
    }
    if (launch > 0 && Pace::secondsSince(start) > replay_.limitSeconds())
      leadsNowhere(
          QString("No thread wrote %1 from launch %2 on. There was no time to look further back.")
              .arg(element.name)
              .arg(launch + 1));
  }
  leadsNowhere("No thread wrote " + element.name + '.');
}

QList<RacingStep> DebugSession::stepsOfRace(const Fault& race, const DebugPlace& later) {
  const FaultParty& other = race.parties[1];
  const Instant& instant = *race.instant;
  const int laterLine = timelineOf(later).stops[later.step].at.line;
  const std::optional<AccessFound> found = findAccess(
      replay_, later.launch,
      {other.address, other.bytes, other.writes, other.block, other.thread, other.line,
       Moment{static_cast<u64>(instant.block), static_cast<u64>(instant.instructions) + 1},
       other.owner});
  if (!found) return {};
  const DebugPlace earlier = placeAt(later.launch, found->moment, found->thread);
  if (earlier.step < 0) return {};
  return {{earlier, timelineOf(earlier).stops[earlier.step].at.line, other.writes, race.array},
          {later, laterLine, race.parties[0].writes, race.array}};
}

DebugSession::Arrival DebugSession::toFault(const Fault& like) {
  const std::optional<Fault> found = findFault(replay_, like);
  if (!found) {
    // An endless loop has no one moment, and the debug build may lack the fault altogether.
    const Instant at = like.instant.value_or(Instant());
    const DebugPlace first{std::clamp<qint64>(at.launch, 0, replay_.size() - 1), at.block,
                           at.warp.value_or(0), -1};
    const SourceLine line = replay_.at(first.launch).map->named({0, like.line.value_or(0)});
    return {toLine(first, line).place,
            like.message + (like.timeout ? ""
                                         : " The debug build does not run into this, so here is "
                                           "the first visit to its line."),
            true};
  }
  const Instant& at = *found->instant;
  Moment moment{static_cast<u64>(at.block), static_cast<u64>(at.instructions)};
  int thread = found->parties.isEmpty() ? -1 : found->parties[0].thread;
  if (thread < 0) {
    const qint64 warp = at.warp ? *at.warp : warpAt(replay_, at.launch, moment);
    const std::vector<Stop>& stops = timelineOf({at.launch, at.block, warp}).stops;
    const auto after = std::ranges::upper_bound(stops, moment.step, {}, &Stop::instant);
    thread = static_cast<int>(warp) * kLanes +
             firstLane(after == stops.begin() ? after->lanes : std::prev(after)->lanes);
  }
  const bool isRace = found->parties.size() == 2;
  const std::optional<int> line = isRace ? found->parties[0].line : found->line;
  Arrival arrival{placeAt(at.launch, moment, thread, found->inHeader ? std::nullopt : line),
                  found->message, true};
  arrival.place.step = std::max<qint64>(arrival.place.step, 0);
  if (isRace) arrival.race = stepsOfRace(*found, arrival.place);
  // A read that does not wait for a copy is the mistake, even if it comes before the copy starts.
  if (!arrival.race.isEmpty() && line != found->line) arrival.place = arrival.race.first().place;
  return arrival;
}

DebugSession::Arrival DebugSession::move(const DebugQuery& query, const Element& element) {
  using enum DebugMove::Kind;
  const DebugMove& move = query.move;
  if (move.kind == ToWriter) return toWriter(element);
  if (move.kind == ToFault) return toFault(move.fault);
  DebugQuery bounded = query;
  DebugPlace& place = bounded.place;
  place.launch = std::clamp<qint64>(place.launch, 0, replay_.size() - 1);
  const Launch& launch = replay_.at(place.launch).launch;
  place.block = std::clamp<qint64>(place.block, 0, launch.grid.volume() - 1);
  place.warp = std::clamp<qint64>(place.warp, 0, (launch.block.volume() - 1) / kLanes);
  place.lane = static_cast<int>(std::clamp<qint64>(
      place.lane, 0, std::min<qint64>(kLanes, launch.block.volume() - place.warp * kLanes) - 1));
  place.step = std::clamp<qint64>(place.step, 0, std::ssize(timelineOf(place).stops) - 1);
  if (move.kind == Stay) return {place};
  if (move.kind == ToLine) return toLine(place, move.line);
  if (move.kind == ToBreakpoint) return toBreakpoint(place, move);
  return move.kind == ToOrigin ? toOrigin(bounded) : stepWithinWarp(place, move);
}

DebugView DebugSession::viewAt(const DebugQuery& query) {
  const DebugPlace& place = query.place;
  const ReplayedLaunch& launch = replay_.at(place.launch);
  const Timeline& timeline = timelineOf(place);
  ViewTaker taker(*launch.map, query);
  replay_.runBlock(place.launch, place.block, taker);
  DebugView view = std::move(taker.view);
  if (view.frames.isEmpty() || place.step >= std::ssize(timeline.stops))
    leadsNowhere("The time was up before the warp came to that step.");
  view.place = place;
  view.launchCount = replay_.size();
  view.launch = {launch.kernel, launch.launch.grid, launch.launch.block};
  view.stepCount = std::ssize(timeline.stops);
  if (timeline.ending && place.step + 1 == view.stepCount)
    std::tie(view.remark, view.isFault) = std::pair(timeline.ending->message, true);
  if (optimised_ == &replay_) {
    for (WarpAccess& access : view.accesses) access.build = WarpAccess::Build::Optimised;
  } else if (optimised_ != nullptr) {
    takeOptimisedAccesses(view, *optimised_);
  }
  view.step.access = mostWasteful(view.accesses);
  return view;
}

Result<DebugView> DebugSession::answer(DebugQuery query, const Element& element) try {
  if (replay_.size() == 0) return codeProblem("No kernel was launched.");
  const Arrival arrival = move(query, element);
  query.place = arrival.place;
  query.place.step = std::max<qint64>(query.place.step, 0);
  if (query.move.kind != DebugMove::Kind::Stay) query.frame = 0;
  DebugView view = viewAt(query);
  if (!arrival.remark.isEmpty())
    std::tie(view.remark, view.isFault, view.race) =
        std::tie(arrival.remark, arrival.isFault, arrival.race);
  return view;
} catch (const Unanswered& unanswered) {
  return tl::unexpected(unanswered.problem);
}

}  // namespace kernelpad::sim
