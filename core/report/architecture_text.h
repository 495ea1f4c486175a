#pragma once

#include "core/hardware/architecture.h"
#include "core/report/phrases.h"

namespace kernelpad::phrases {

/// The same labels, in the same order, for every architecture.
QList<Figure> architecture(const Architecture& row);
/// "9.0 Hopper"
QString architectureTitle(const Architecture& row);

}  // namespace kernelpad::phrases
