#pragma once

#include "core/engine/debugger/evaluator.h"

/// Variables as text, for all lanes.
namespace kernelpad::sim {

/// The query's watches, and all that is in scope.
QList<ShownValue> shownValues(const FrameView& view, const DebugQuery& query);

/// Absent unless the expression is an array that the lane has. `address` is set to its start.
std::optional<ShownArray> shownArray(const FrameView& view, const QString& expression, int lane,
                                     u64& address);

/// Empty unless the datum, which has been read, is Known. A part that is not Known is "?".
QString valueText(const FrameView& view, const Datum& datum, int lane);

}  // namespace kernelpad::sim
