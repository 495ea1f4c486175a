#pragma once

#include <QWidget>

namespace kernelpad::ui {

/// The control of `root` after or before `from`, as it is laid out now; null if there is none. Qt's
/// own order is that in which widgets were made, and panes make theirs as they go.
QWidget* neighbourOf(const QWidget* from, QWidget& root, bool next);

}  // namespace kernelpad::ui
