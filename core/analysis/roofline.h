#pragma once

#include "core/analysis/launch_occupancy.h"
#include "core/hardware/ceilings.h"
#include "core/model/result.h"

namespace kernelpad {

/// Bytes and operations a second, for those that the work line gives. Absent without a time.
std::optional<double> bytesPerSecond(const VariantResult& variant);
std::optional<double> flopsPerSecond(const VariantResult& variant);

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
  /// At this share of the roof, little is left to explain.
  bool isNearRoof() const { return share() >= 0.75; }
  /// By more than errors of measurement explain.
  bool isOverRoof() const { return share() > 1.05; }
};

/// What does the operations that the variant's work line states. `launches` are the variant's.
Arithmetic arithmeticOf(const RunResult& run, const VariantResult& variant,
                        const QList<LaunchOccupancy>& launches);
/// The variant must have a time.
Placement placementOf(const RunResult& run, const VariantResult& variant, Arithmetic arithmetic,
                      const Ceilings& measured);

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

/// Of the named placements that have both ceilings. It is empty if none has.
Roofline rooflineOf(const QList<std::pair<QString, Placement>>& placements);

}  // namespace kernelpad
