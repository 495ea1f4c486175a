#pragma once

#include "core/model/debugging.h"

/// The debugger's values in words.
namespace kernelpad {

/// Neighbouring lanes whose values can be told at once.
struct LaneRun {
  int first = 0;
  int count = 1;
  ValueState state = ValueState::Known;
  /// The value of them all, or "0, 4, … 124" for whole numbers or places that are evenly spaced.
  QString text;
  bool isSeries = false;
};

/// All 32 lanes, in order. Empty for a value that has an error.
QList<LaneRun> laneRunsOf(const ShownValue& value);

/// A floating-point number cut to so many digits. Other text stays as it is.
QString withFewerDigits(const QString& value, int digits);

/// "[2][5]", of the element at a flat index.
QString subscriptsOf(qint64 index, const QList<qint64>& extents);

namespace phrases {

/// The text, or a word or two for why there is none: "not set".
QString value(ValueState state, const QString& text);
/// A sentence: "sum is not set yet in lane 3." `place` is " in lane 3", or empty.
QString valueSentence(const QString& name, ValueState state, const QString& text,
                      const QString& place);
/// For a tool tip: its type, and its values in all lanes.
QString valueInAllLanes(const ShownValue& shown);

}  // namespace phrases
}  // namespace kernelpad
