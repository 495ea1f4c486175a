#pragma once

#include <QWidget>

namespace kernelpad::ui {

/// The control after or before the one with the focus, as the window is laid out now; null if there
/// is none. Qt's own order is that in which widgets were made, and panes make theirs as they go.
QWidget* neighbourOfFocus(QWidget& window, bool next);

}  // namespace kernelpad::ui
