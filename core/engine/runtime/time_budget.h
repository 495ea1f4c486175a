#pragma once

#include <QDeadlineTimer>

#include "core/engine/runtime/program_log.h"

namespace kernelpad::runtime {

/// Tells early when a program's launches will not fit its time limit, and what to shrink.
class TimeBudget {
 public:
  /// The deadline moves when the program is given input.
  TimeBudget(ProgramLog& log, const QDeadlineTimer& deadline, double limitSeconds)
      : log_(log), deadline_(deadline), limitSeconds_(limitSeconds) {}

  double secondsForOneLaunch() const;
  /// Throws EndOfProgram if the loops around it would take too long.
  void addLaunch(const Caller& caller, double threads, double seconds);
  /// For one that was cut short. `fault` has the first words.
  [[noreturn]] void refuseLaunch(const Caller& caller, ProgramFault fault, double threads,
                                 double estimatedSeconds);
  /// When the time is up: reports the launches and returns true if they took most of it.
  bool blameLaunches();

 private:
  /// The launches from one line.
  struct Line {
    Caller caller;
    qint64 launches = 0;
    double threads = 0;
    double seconds = 0;
    /// Of the last few.
    std::array<double, 3> latest{};
    /// Among all lines' launches.
    qint64 lastLaunch = 0;

    /// The first launches are slow even where the rest need not be simulated.
    double leastSeconds() const { return std::ranges::min(latest); }
  };

  void refuseLine(const Line& line, const QString& why, double secondsEach, double totalSeconds);

  ProgramLog& log_;
  const QDeadlineTimer& deadline_;
  double limitSeconds_;
  std::map<std::pair<QString, int>, Line> lines_;
  qint64 launches_ = 0;
  double seconds_ = 0;
  /// The loops are looked at when `seconds_` passes this.
  double nextLook_ = 1;
  qint64 launchesAtLook_ = 0;
};

}  // namespace kernelpad::runtime
