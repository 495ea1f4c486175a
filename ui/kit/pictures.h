#pragma once

#include <QWidget>

#include "core/base/problem.h"

/// Charts and warp pictures for slides.
namespace kernelpad::ui {

/// Gives the widget a menu that copies or saves it, and makes it one that the window's commands do.
void offerAsPicture(QWidget& widget);
/// The one that has the focus, or else the largest in sight. Null if there is none.
QWidget* likeliestPicture(const QWidget& window);

/// As both PNG and SVG.
void copyPicture(QWidget& widget);
/// As SVG if the path ends so, and else as a PNG of twice the size.
Result<void> writePicture(QWidget& widget, const QString& path);
/// Asks for the file. `suffix` is png or svg.
void savePictureAs(QWidget& widget, const QString& suffix);

Result<void> writePng(const QString& path, const QImage& image);

}  // namespace kernelpad::ui
