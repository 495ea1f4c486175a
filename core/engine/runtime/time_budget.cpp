#include "core/engine/runtime/time_budget.h"

#include "core/base/units.h"
#include "core/engine/runtime/shrinking.h"

namespace kernelpad::runtime {
namespace {

/// An offered edit aims for so many seconds of launches from the line, since there may be others.
constexpr double kComfortableSeconds = 1;
/// Most launches of a timing loop need not be simulated, so at first not all its rounds count.
constexpr double kMostUntriedRounds = 16;
/// Where a loop's count is not known, there is a good deal more to come for all we know.
constexpr double kUnseenFactor = 4;

double untriedRoundsOf(const Caller& caller) {
  return std::min(static_cast<double>(caller.rounds), kMostUntriedRounds);
}

}  // namespace

TimeBudget::TimeBudget(ProgramLog& log, const QDeadlineTimer& deadline, double limitSeconds)
    : log_(log),
      deadline_(deadline),
      limitSeconds_(limitSeconds),
      slowSeconds_(std::min(5.0, limitSeconds / 4)) {}

double TimeBudget::secondsLeft() const {
  return static_cast<double>(deadline_.remainingTime()) / 1000;
}

TimeBudget::Line& TimeBudget::lineOf(const Caller& caller, double threads) {
  const CodePlace place = caller.place.value_or(CodePlace());
  Line& line =
      lines_[{place.file, place.line, caller.calledFrom.value_or(CodePlace()).line, caller.rounds}];
  line.caller = caller;
  line.dwindles = threads < line.threads;
  line.threads = std::max(line.threads, threads);
  return line;
}

const TimeBudget::Line& TimeBudget::slowestLine() const {
  return std::ranges::max_element(lines_, {}, [](const auto& each) { return each.second.seconds; })
      ->second;
}

void TimeBudget::followLaunch(const Caller& caller, double threads, double seconds,
                              double estimatedSeconds, bool getsOn) {
  const Line& line = lineOf(caller, threads);
  // If even its third launch has to be simulated, the rest will too.
  const double each = line.launches < 2 ? 0 : std::min(estimatedSeconds, line.meanSeconds());
  const double toCome = estimatedSeconds - seconds + each * line.roundsLeftAfter(line.launches + 1);
  const Line& slowest = slowestLine();
  if (line.seconds + seconds + toCome >= slowest.seconds) {
    advise(
        line, estimatedSeconds, seconds_ + seconds, toCome,
        getsOn || seconds < slowSeconds_ / 5
            ? ""
            : " No block of this launch has finished yet, so it may be in a loop that never ends.");
  } else {
    advise(slowest, slowest.meanSeconds(), seconds_ + seconds, toCome);
  }
}

void TimeBudget::addLaunch(const Caller& caller, double threads, double seconds) {
  // For tiny launches, the calls around them take the time. A longer gap may be a wait for input.
  constexpr double kLongestGapSeconds = 0.01;
  if (sinceLaunch_.isValid())
    seconds = std::clamp(static_cast<double>(sinceLaunch_.nsecsElapsed()) / 1e9, seconds,
                         seconds + kLongestGapSeconds);
  sinceLaunch_.start();
  Line& line = lineOf(caller, threads);
  line.seconds += seconds;
  line.latest[line.launches++ % line.latest.size()] = seconds;
  line.lastLaunch = ++launches_;
  seconds_ += seconds;
  if (seconds_ >= nextLook_) lookAhead(line);
}

void TimeBudget::lookAhead(const Line& current) {
  nextLook_ = seconds_ + slowSeconds_ / 20;
  // Several lines may share a loop. One that has not launched since the last look has left it.
  double likely = 0;
  double sure = 0;
  const Line* worst = &current;
  const auto sureSecondsOf = [](const Line& line) {
    const qint64 left = line.dwindles ? 0 : std::max<qint64>(line.caller.rounds - line.launches, 0);
    return line.leastSeconds() * static_cast<double>(left);
  };
  for (const auto& [where, line] : lines_) {
    if (line.lastLaunch <= launchesAtLook_) continue;
    likely += line.leastSeconds() * line.roundsLeftAfter(line.launches);
    sure += sureSecondsOf(line);
    if (sureSecondsOf(line) > sureSecondsOf(*worst)) worst = &line;
  }
  launchesAtLook_ = launches_;
  if (seconds_ >= slowSeconds_ / 5 && sure > kClearlyOver * secondsLeft()) {
    refuseLine(
        *worst,
        QString(
            "This line launches %1. Its loop would take about %2 more, and the time limit is %3.")
            .arg(units::counted(worst->caller.rounds, "time"), units::seconds(sure),
                 units::seconds(limitSeconds_)),
        worst->leastSeconds(), sure);
    throw EndOfProgram{};
  }
  const Line& blamed = sure > seconds_ ? *worst : slowestLine();
  advise(blamed, blamed.meanSeconds(), seconds_, likely);
}

void TimeBudget::advise(const Line& line, double secondsEach, double spent, double toCome,
                        const QString& remark) {
  const bool passesLimit = toCome > secondsLeft();
  const bool foreseen = spent + toCome >= 2 * slowSeconds_;
  const Severity severity = passesLimit ? Severity::Warning : Severity::Note;
  // Less than this says too little of the pace.
  if (spent < slowSeconds_ / 5 || (told_ && *told_ <= severity)) return;
  if (!passesLimit && !foreseen && spent < slowSeconds_) return;
  told_ = severity;
  ProgramFault fault{Mistake::Slow, severity,
                     passesLimit
                         ? "The program is probably too large for the simulator, but goes on."
                         : "The program is slow in the simulator, but goes on.",
                     line.caller.place};
  fault.message +=
      QString(" Its launches have taken %1%2, and the time limit is %3.")
          .arg(units::seconds(spent),
               passesLimit || toCome > spent ? " and need about " + units::seconds(toCome) + " more"
                                             : QString(),
               units::seconds(limitSeconds_));
  fault.message += remark;
  addRemedy(fault, line, secondsEach,
            std::max({spent + toCome, kUnseenFactor * spent,
                      secondsEach * untriedRoundsOf(line.caller)}));
  log_.add(fault);
}

void TimeBudget::refuseLaunch(const Caller& caller, ProgramFault fault, double threads,
                              double estimatedSeconds) {
  // It may only have been the last straw.
  if (estimatedSeconds > seconds_ || !blameLaunches()) {
    addRemedy(fault, lineOf(caller, threads), estimatedSeconds,
              estimatedSeconds * untriedRoundsOf(caller));
    log_.add(fault);
  }
  throw EndOfProgram{};
}

bool TimeBudget::blameLaunches() {
  if (lines_.empty() || seconds_ < limitSeconds_ / 2) return false;
  const Line& slowest = slowestLine();
  const double projected =
      seconds_ * static_cast<double>(slowest.caller.rounds) / static_cast<double>(slowest.launches);
  refuseLine(
      slowest,
      QString("Its launches took %1 of the time limit of %2, and the %3 from this line took %4.")
          .arg(units::seconds(seconds_), units::seconds(limitSeconds_),
               units::count(slowest.launches), units::seconds(slowest.seconds)),
      slowest.meanSeconds(), std::max(projected, kUnseenFactor * seconds_));
  return true;
}

void TimeBudget::addRemedy(ProgramFault& fault, const Line& line, double secondsEach,
                           double seconds) {
  constexpr double kQuickLaunchSeconds = 0.05;
  const Caller& caller = line.caller;
  const double factor = std::max(seconds / kComfortableSeconds, 4.0);
  // A loop may count up to a size, which must shrink as a size does.
  QList<SizeConstant> rounds = caller.roundCounts;
  rounds.removeIf([&](const SizeConstant& constant) { return caller.sizes.contains(constant); });
  // A loop that may end early may also run to its count.
  const double fewer = std::max(
      factor, static_cast<double>(rounds.value(0).value) * secondsEach / kComfortableSeconds);
  // Launches that are quick already gain little from being smaller.
  const bool prefersFewer = secondsEach < kQuickLaunchSeconds;
  if ((!prefersFewer || !offerFewerRounds(fault, rounds, fewer)) &&
      !offerSmallerSize(fault, caller.sizes, line.threads, factor) &&
      (secondsEach > seconds / 2 || !offerFewerRounds(fault, rounds, fewer)))
    offerNoEdit(fault);
}

void TimeBudget::refuseLine(const Line& line, const QString& why, double secondsEach,
                            double seconds) {
  ProgramFault fault{Mistake::TooLarge, Severity::Error,
                     "The program is too large for the simulator. " + why, line.caller.place};
  addRemedy(fault, line, secondsEach, seconds);
  log_.add(fault);
}

}  // namespace kernelpad::runtime
