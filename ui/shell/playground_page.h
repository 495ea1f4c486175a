#pragma once

#include "ui/editor/editor_area.h"
#include "ui/kit/window_part.h"
#include "ui/shell/layouts.h"

namespace kernelpad::ui {

/// The editor with every registered pane, under the bar that runs it.
class PlaygroundPage : public QWidget, private WindowPart {
 public:
  explicit PlaygroundPage(Context& context);

  DocumentTabs& tabs() const { return editors_->tabs(); }
  Layouts& layouts() const { return *layouts_; }

 private:
  EditorArea* editors_ = new EditorArea(context_);
  DockArea* area_ = new DockArea(editors_);
  Layouts* layouts_ = nullptr;
};

}  // namespace kernelpad::ui
