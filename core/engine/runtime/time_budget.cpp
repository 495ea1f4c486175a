#include "core/engine/runtime/time_budget.h"

#include "core/base/units.h"
#include "core/engine/runtime/shrinking.h"

namespace kernelpad::runtime {
namespace {

/// An offered edit aims for so many seconds of launches from the line, since there may be others.
constexpr double kComfortableSeconds = 1;
/// Most programs launch more than once, and should not be refused only at their third launch.
constexpr double kShareForOneLaunch = 1.0 / 3;

QList<SizeConstant> sizesOf(const Caller& caller) {
  return caller.site != nullptr ? caller.site->sizes : QList<SizeConstant>();
}

}  // namespace

double TimeBudget::secondsForOneLaunch() const {
  return std::min(limitSeconds_ * kShareForOneLaunch,
                  static_cast<double>(deadline_.remainingTime()) / 1000);
}

void TimeBudget::addLaunch(const Caller& caller, double threads, double seconds) {
  const CodePlace place = caller.place.value_or(CodePlace());
  Line& line = lines_[{place.file, place.line}];
  line.caller = caller;
  line.threads = threads;
  line.seconds += seconds;
  line.latest[line.launches++ % line.latest.size()] = seconds;
  line.lastLaunch = ++launches_;
  seconds_ += seconds;
  if (seconds_ < nextLook_) return;
  nextLook_ = seconds_ + kComfortableSeconds / 4;
  // Several lines may share a loop. One that has not launched since the last look has left it.
  double toCome = 0;
  for (const auto& [where, each] : lines_) {
    const qint64 rounds = each.caller.rounds;
    if (each.lastLaunch > launchesAtLook_)
      toCome +=
          each.leastSeconds() * static_cast<double>((rounds - each.launches % rounds) % rounds);
  }
  launchesAtLook_ = launches_;
  if (toCome * 1000 <= static_cast<double>(deadline_.remainingTime()) || caller.rounds == 1) return;
  refuseLine(
      line,
      QString("This line launches %1. Its loop would take about %2 more, and the time limit is %3.")
          .arg(units::counted(caller.rounds, "time"), units::seconds(toCome),
               units::seconds(limitSeconds_)),
      line.leastSeconds(), toCome);
  throw EndOfProgram{};
}

void TimeBudget::refuseLaunch(const Caller& caller, ProgramFault fault, double threads,
                              double estimatedSeconds) {
  if (secondsForOneLaunch() >= limitSeconds_ * kShareForOneLaunch / 2 || !blameLaunches()) {
    // Most launches of a timing loop need not be simulated, so not all its rounds count.
    const double rounds = std::min(static_cast<double>(caller.rounds), 16.0);
    if (!offerSmallerSize(fault, sizesOf(caller), threads,
                          estimatedSeconds * rounds / kComfortableSeconds))
      offerNoEdit(fault);
    log_.add(fault);
  }
  throw EndOfProgram{};
}

bool TimeBudget::blameLaunches() {
  double total = 0;
  const Line* slowest = nullptr;
  for (const auto& [place, line] : lines_) {
    total += line.seconds;
    if (slowest == nullptr || line.seconds > slowest->seconds) slowest = &line;
  }
  if (total < limitSeconds_ / 2) return false;
  // Where the loop's count is not known, there is a good deal more to come for all we know.
  const double projected =
      total * static_cast<double>(slowest->caller.rounds) / static_cast<double>(slowest->launches);
  refuseLine(
      *slowest,
      QString("Its launches took %1 of the time limit of %2, and the %3 from this line took %4.")
          .arg(units::seconds(total), units::seconds(limitSeconds_),
               units::count(slowest->launches), units::seconds(slowest->seconds)),
      slowest->seconds / static_cast<double>(slowest->launches), std::max(projected, 4 * total));
  return true;
}

void TimeBudget::refuseLine(const Line& line, const QString& why, double secondsEach,
                            double totalSeconds) {
  constexpr double kQuickLaunchSeconds = 0.05;
  ProgramFault fault{Mistake::TooLarge, Severity::Error,
                     "The program is too large for the simulator. " + why, line.caller.place};
  const double factor = std::max(totalSeconds / kComfortableSeconds, 4.0);
  // Launches that are quick already gain little from being smaller.
  const bool prefersFewer = secondsEach < kQuickLaunchSeconds;
  const QList<SizeConstant>& rounds = line.caller.roundCounts;
  if ((!prefersFewer || !offerFewerRounds(fault, rounds, factor)) &&
      !offerSmallerSize(fault, sizesOf(line.caller), line.threads, factor) &&
      !offerFewerRounds(fault, rounds, factor))
    offerNoEdit(fault);
  log_.add(fault);
}

}  // namespace kernelpad::runtime
