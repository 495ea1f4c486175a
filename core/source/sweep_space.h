#pragma once

#include "core/source/experiment.h"

namespace kernelpad {

/// Before the `where` lines are applied. JSON can give every count up to it exactly.
constexpr qsizetype kMostCombinations = 1'000'000'000'000'000;

/// A `tune` or a `let`, with the values that a sweep gives it.
struct SweepAxis {
  QString name;
  QStringList values;
  /// It sets the size of the problem, so points that differ in it are never ranked together.
  bool isSize = false;
};

/// Every combination of some axes' values. The last axis changes fastest.
struct SweepSpace {
  QList<SweepAxis> axes;

  qsizetype size() const;
  /// One for each axis.
  QStringList valuesAt(qsizetype combination) const;
  /// The same, each as "NAME=VALUE".
  QStringList assignmentsAt(qsizetype combination) const;
  /// Those of them that are sizes.
  QStringList sizeAt(qsizetype combination) const;
  /// Stands for a problem size: the first combination that has the same.
  qsizetype problemOf(qsizetype combination) const;
  bool hasSeveralSizes() const;
};

/// For putting values in order: of a C++ number, or of a shift such as 1<<10. Any other gives 0.
double magnitudeOf(const QString& value);

/// Each of `over` is "NAME=V,V,...", and each of `fixed` is "NAME=VALUE", which is no axis then.
Result<SweepSpace> sweepSpaceOf(const Experiment& experiment, const QStringList& over,
                                const QStringList& fixed);

/// Whether the `where` lines name nothing of the file's code, and can be worked out without it.
bool conditionsStandAlone(const Experiment& experiment, const SweepSpace& space,
                          const SourceFile& file);

/// The edits, in the order of the text, that make a combination the one that a run uses. A `let`
/// keeps its value for the other kind of device.
Result<QList<Replacement>> editsToUse(const SourceFile& file, const SweepSpace& space,
                                      qsizetype combination, bool simulated);

}  // namespace kernelpad
