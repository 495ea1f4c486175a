#pragma once

#include <QStyle>

namespace kernelpad::ui {

/// Fusion without its bevels and gradients, in the theme's colours. The caller owns it.
QStyle* newFlatStyle();

/// A dynamic property: a tool button that has it set is filled with the accent colour.
constexpr const char* kPrimaryButton = "primary";

}  // namespace kernelpad::ui
