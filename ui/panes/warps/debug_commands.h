#pragma once

#include "ui/kit/context.h"

class QObject;

namespace kernelpad::ui {

/// The commands that move the debugger. `owner` must last as long as the window.
void addDebugCommands(Context& context, QObject& owner);

}  // namespace kernelpad::ui
