#pragma once

#include <map>

#include "core/analysis/launch_occupancy.h"
#include "core/model/diagnosis.h"

/// What slows a variant, in figures. core/report puts them into words.
namespace kernelpad {

/// One cause in one kernel.
struct Waste {
  /// One of `cause_kind`.
  QString kind;
  /// The guilty line, or 0 where the launch or the kernel as a whole is to blame.
  int line = 0;
  /// As in Cause.
  double cost = 0;
  /// Of the guilty instructions on that line, and of the whole kernel.
  Counts guilty;
  Counts kernel;
  /// The kernel's longest launch, where that is known.
  std::optional<LaunchOccupancy> launch;
  /// Most of the guilty accesses are stores, or are to shared memory.
  bool stores = false;
  bool shared = false;
};

struct Judgement {
  /// The throughput that is highest in the kernel that takes longest, and its share of the peak.
  /// Absent from the simulator.
  std::optional<Counter> busiest;
  double share = 0;
  /// The share of that kernel's time in which no SM is at work.
  double startUp = 0;
  /// The costliest first. Each is worth mending.
  QList<Waste> wastes;

  /// Little is left to gain from here on, as few kernels get much above 90 %.
  static constexpr double kAtCeiling = 0.75;
};

/// How busy each part of a GPU is with a kernel, in any one unit. The keys are throughputs.
using Loads = std::map<Counter, double>;

/// The time that they come to. The busiest part decides it, but the others never overlap with that
/// perfectly.
double timeFor(const Loads& loads);

/// The share of these sectors that gaps between lanes waste. It is 0 for the one more that a
/// misaligned warp takes, which its neighbour needs anyway.
double scatteredShareOf(const Counts& counts);

/// Whether the kernel's doubles are what it is meant to compute in. The maths library converts to
/// float within some double functions, so conversions alone do not tell.
bool meansItsDoubles(const KernelInfo& kernel, const QString& text);

/// Joins those of one kind and line, drops those that cost little, and sorts the rest.
QList<Waste> ranked(QList<Waste> wastes);

}  // namespace kernelpad
