#pragma once

#include <QIcon>

#include "ui/kit/theme.h"

namespace kernelpad::ui {

/// One of resources/icons, drawn at any size in the colour that the theme has at that moment.
QIcon icon(const QString& name, Colour meaning = Colour::Text);

}  // namespace kernelpad::ui
