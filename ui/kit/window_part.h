#pragma once

#include "ui/kit/commands.h"
#include "ui/kit/workbench.h"

namespace kernelpad::ui {

/// A second base for a widget that has commands or asks things of the window. Its members can take
/// their shared objects from `context_` where they are declared.
class WindowPart {
 protected:
  explicit WindowPart(Context& context) : context_(context) {}

  Context& context_;
  Workbench& workbench_ = context_.get<Workbench>();
  Commands& commands_ = context_.get<Commands>();
};

}  // namespace kernelpad::ui
