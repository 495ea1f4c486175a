#pragma once

#include "core/model/compilation.h"
#include "core/model/result.h"
#include "core/source/sweep_space.h"

namespace kernelpad {

/// One variant under one combination of values.
struct SweepPoint {
  qsizetype combination = 0;
  VariantResult result;
  /// Why it was never run, such as the compiler's first error; else empty.
  QString error;
  /// The most of any of its kernels.
  std::optional<qint64> registers;
  std::optional<qint64> spillBytes;
  /// Its time was taken again, in full.
  bool remeasured = false;
  /// The index of the sweep's device that ran it, if one did.
  std::optional<qsizetype> device;
  /// The machine is to blame for `error`, and not the code.
  bool machine = false;

  /// A GPU's totals. All are absent unless they were read.
  Counts counters() const { return result.diagnosis ? result.diagnosis->metrics.total : Counts(); }
  bool failed() const { return !error.isEmpty() || result.failed(); }
  /// What it is ranked by: its time for each unit of work. Absent unless it passed and was timed.
  std::optional<double> cost() const;
};

/// How much of its space a search sets out to try.
struct SearchExtent {
  /// The `where` lines may be too slow to put to every combination, or those too many to count.
  enum class Count { Exact, AtMost, Estimated };

  /// How many combinations the `where` lines allow.
  qsizetype allowed = 0;
  Count count = Count::Exact;
  /// The most that it tries.
  qsizetype planned = 0;
  std::optional<double> seconds;
  quint64 seed = 0;
};

/// A sweep as far as it has come.
struct Sweep {
  enum class Stage { Filtering, Measuring, Remeasuring, Finished, Stopped };

  /// The one that is compiled for.
  DeviceInfo device;
  SweepSpace space;
  QStringList variants;
  Stage stage = Stage::Filtering;
  /// Combinations: those that the `where` lines refused, and those that have their points.
  qsizetype skipped = 0;
  qsizetype done = 0;
  /// In the order in which they were measured.
  QList<SweepPoint> points;
  /// Set if it could not start, or not go on.
  std::optional<Problem> problem;
  /// All that it is spread over, and a sentence for each that was lost.
  QList<DeviceInfo> devices;
  QStringList losses;
  /// Absent if every combination is tried.
  std::optional<SearchExtent> search;
  /// What each point's values are added to, with its headers.
  CompileRequest source;
  /// The step in Python that a point is waiting for, in words; else empty.
  QString awaited;

  bool busy() const { return stage < Stage::Finished; }
  bool ok() const;
  /// Of one that is not ok.
  Problem::Cause cause() const;
  /// Whether any of these were counted at any point.
  bool counted(Counter id) const {
    return std::ranges::any_of(points,
                               [id](const SweepPoint& point) { return point.result.counted(id); });
  }
  /// Whether a GPU's counters were read at any point.
  bool hasCounters() const {
    return std::ranges::any_of(points, [](const SweepPoint& point) {
      return point.counters()[Counter::Cycles].has_value();
    });
  }
  /// By combination, and then by variant.
  QList<SweepPoint> pointsInOrder() const;
  /// Some points differ in their work.
  bool worksDiffer() const;
  /// Even points of one size do, so they rank by time for each unit of it.
  bool ranksByRate() const;
  /// For each size, the indices of the points that passed and have a time, the best first.
  QList<QList<qsizetype>> rankings() const;
  /// Those that are near enough to their size's first for a rough time to have misplaced them.
  QList<qsizetype> leaders() const;
  /// The best of each size that has one. There are none until the leaders have been measured again.
  QList<qsizetype> winners() const;
  /// The first of those, or null.
  const SweepPoint* best() const;

  static constexpr qsizetype kMostLeaders = 6;
};

/// Times on the two can be compared. So can the counts of any two simulators.
bool isSameModel(const DeviceInfo& one, const DeviceInfo& other);

/// Refuses a mix of models. A GPU that is reached in two ways is kept once, since its two workers
/// would spoil each other's times. The first has the oldest driver, so all can run its code.
Result<QList<DeviceInfo>> devicesToSpreadOver(const QList<DeviceInfo>& chosen);

}  // namespace kernelpad
