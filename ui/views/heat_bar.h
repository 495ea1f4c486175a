#pragma once

#include <QPainter>

#include "core/report/heat.h"

/// What the margins of the editor and of the SASS listing share.
namespace kernelpad::ui {

QFont marginFont();

/// Empty where warps spend next to no time.
QString heatText(const Heat& heat);
/// Of a margin with room for the bar and the mark, and of the mark alone.
int heatWidth();
int guiltyMarkWidth();

/// The share as a bar and a number at the left of `row`, and a mark at its right if it is guilty.
void paintHeat(QPainter& painter, const QRect& row, const Heat& heat);

}  // namespace kernelpad::ui
