#pragma once

#include "ui/panes/buffers/buffer_view.h"

/// The views that are charts. The caller owns each.
namespace kernelpad::ui {

/// Values against their flat index. Where several share a pixel, it spans the lowest to the
/// highest.
BufferView* newPlotView(BufferView::Asker ask);
BufferView* newHistogramView(BufferView::Asker ask);

}  // namespace kernelpad::ui
