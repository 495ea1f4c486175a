#pragma once

#include <QPainter>

namespace kernelpad::ui {

/// Draws one line of plain text at the top of `box`, in the painter's font. Shaping is most of the
/// cost of text, and charts repeat theirs, so recent texts are kept shaped.
void drawChartText(QPainter& painter, const QRectF& box, Qt::AlignmentFlag alignment,
                   const QString& text);

}  // namespace kernelpad::ui
