#pragma once

#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// From dark blue at 0 to yellow at 1. It gets lighter all the way, and holds no red, which marks
/// errors.
QRgb sequentialColour(double share);
/// From blue at 0, through the surface's colour, to amber at 1.
QRgb divergingColour(double share);
/// Black or white.
QColor readableOn(const QColor& background);
/// For the series of a chart, by their number.
Colour seriesColour(qsizetype number);

}  // namespace kernelpad::ui
