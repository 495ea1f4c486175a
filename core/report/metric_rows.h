#pragma once

#include "core/model/counts.h"

namespace kernelpad {

/// One metric of several profiles, in words.
struct MetricRow {
  /// The rows of a group follow one another.
  QString group;
  QString name;
  QString meaning;
  /// One for each profile. Empty where it was not measured.
  QStringList values;
  /// Of the first against the second. Empty unless both have a value.
  QString change;
  /// The change is more than a GPU's counters vary by from run to run.
  bool notable = false;
};

/// A row for each metric that any of them has. The simulator counts other things than a GPU, and at
/// another size, so a profile that is not of the first one's kind gets no values.
QList<MetricRow> metricRows(const QList<Profile>& profiles);

}  // namespace kernelpad
