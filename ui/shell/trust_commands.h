#pragma once

#include "ui/kit/context.h"

namespace kernelpad::ui {

/// "trustFolder" and "distrustFolder", for the current document's folder. They last as `owner`
/// does.
void addTrustCommands(Context& context, QObject& owner);

}  // namespace kernelpad::ui
