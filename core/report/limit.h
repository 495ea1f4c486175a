#pragma once

#include "core/analysis/launch_occupancy.h"
#include "core/hardware/ceilings.h"
#include "core/model/result.h"

/// How far a variant is from what its card can do, and what holds it back.
namespace kernelpad {

/// A measured ceiling.
struct Roof {
  /// Such as "DRAM bandwidth" or "FP32 rate".
  QString name;
  double perSecond = 0;

  bool operator==(const Roof&) const = default;
};

/// A variant's place on the roofline.
struct Placement {
  std::optional<double> bytesPerSecond;
  std::optional<double> flopsPerSecond;
  /// Each is there if its kind of work is stated and has a measured ceiling.
  std::optional<Roof> memory;
  std::optional<Roof> compute;

  /// Operations for each byte, if both are stated.
  std::optional<double> intensity() const;
  bool isNearerMemoryRoof() const;
  /// The one of which it reaches the greater share. There must be one.
  const Roof& nearerRoof() const { return isNearerMemoryRoof() ? *memory : *compute; }
  /// Of the nearer roof.
  double share() const;
  /// It is close enough to the nearer roof for that to be what holds it back.
  bool isBound() const;
};

struct Assessment {
  QString variant;
  /// Absent if no ceiling applies.
  std::optional<Placement> placement;
  /// What bounds it and what share it reaches, or why that is unknown. Empty with no `work`.
  QString limit;
  /// Each a sentence or two.
  QStringList findings;
};

/// One for each variant that passed and has a time. `launches` are those of the run's compile.
QList<Assessment> assess(const RunResult& run, const QList<LaunchOccupancy>& launches,
                         const std::optional<Ceilings>& measured);

/// A roofline as lines and points, in operations a byte and operations a second.
struct Roofline {
  struct Point {
    QString name;
    double intensity = 0;
    double flopsPerSecond = 0;
  };
  struct Line {
    QString name;
    /// Its start, its ridge and its end.
    std::array<std::pair<double, double>, 3> corners;
  };

  QList<Point> points;
  QList<Line> lines;
};

/// Of those that have both ceilings. It is empty if none has.
Roofline rooflineOf(const QList<Assessment>& assessments);

}  // namespace kernelpad
