#pragma once

#include <QDeadlineTimer>
#include <QElapsedTimer>

#include "core/engine/runtime/program_log.h"

namespace kernelpad::runtime {

/// Tells early when a program's launches are slow or will not fit its time limit, and what to
/// shrink. It ends only a program that is clearly too large.
class TimeBudget {
 public:
  /// Work often thins out evenly, as over a triangle, and then takes half of what its start
  /// foretells.
  static constexpr double kClearlyOver = 2;

  /// The deadline moves when the program is given input.
  TimeBudget(ProgramLog& log, const QDeadlineTimer& deadline, double limitSeconds);

  double secondsLeft() const;
  /// While a launch runs. It has taken `seconds` so far, and `getsOn` once a block has finished.
  void followLaunch(const Caller& caller, double threads, double seconds, double estimatedSeconds,
                    bool getsOn);
  /// Throws EndOfProgram if the loops around it would take too long.
  void addLaunch(const Caller& caller, double threads, double seconds);
  /// For one that was cut short. `fault` has the first words.
  [[noreturn]] void refuseLaunch(const Caller& caller, ProgramFault fault, double threads,
                                 double estimatedSeconds);
  /// When the time is up: reports the launches and returns true if they took most of it.
  bool blameLaunches();

 private:
  /// The launches from one line, as one caller reaches it.
  struct Line {
    Caller caller;
    qint64 launches = 0;
    /// The most of any launch, and whether the latest had fewer.
    double threads = 0;
    bool dwindles = false;
    double seconds = 0;
    /// Of the last few.
    std::array<double, 3> latest{};
    /// Among all lines' launches.
    qint64 lastLaunch = 0;

    /// The first launches are slow even where the rest need not be simulated.
    double leastSeconds() const { return std::ranges::min(latest); }
    double meanSeconds() const {
      return seconds / static_cast<double>(std::max<qint64>(launches, 1));
    }
    /// Of its loop, which an outer one may have started again. If the grid dwindles to nothing
    /// along both its sides, each counts as a third.
    double roundsLeftAfter(qint64 done) const {
      const qint64 left = (caller.rounds - done % caller.rounds) % caller.rounds;
      return static_cast<double>(left) / (dwindles ? 3 : 1);
    }
  };

  Line& lineOf(const Caller& caller, double threads);
  const Line& slowestLine() const;
  void lookAhead(const Line& current);
  /// `toCome` is the likely rest of the launches that are in sight.
  void advise(const Line& line, double secondsEach, double spent, double toCome,
              const QString& remark = {});
  /// `seconds` is what the line's launches would take in all.
  static void addRemedy(ProgramFault& fault, const Line& line, double secondsEach, double seconds);
  void refuseLine(const Line& line, const QString& why, double secondsEach, double seconds);

  ProgramLog& log_;
  const QDeadlineTimer& deadline_;
  double limitSeconds_;
  /// Launches that have taken so long make a program slow, whatever may follow.
  double slowSeconds_;
  std::map<std::tuple<QString, int, int, qint64>, Line> lines_;
  qint64 launches_ = 0;
  double seconds_ = 0;
  QElapsedTimer sinceLaunch_;
  /// The loops are looked at when `seconds_` passes this.
  double nextLook_ = 0;
  qint64 launchesAtLook_ = 0;
  /// The worst that has been said of the pace.
  std::optional<Severity> told_;
};

}  // namespace kernelpad::runtime
