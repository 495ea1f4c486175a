#pragma once

#include "ui/kit/commands.h"
#include "ui/kit/workbench.h"
#include "ui/shell/dock_area.h"

namespace kernelpad::ui {

class PresenterBar;
class ShownResult;
class Stage;

/// Turns the playground into the code and one view for a projector, and back.
class Presentation : public QObject {
 public:
  /// The area owns it, and gets the stage as a pane of no menu.
  Presentation(Context& context, DockArea& area);

  /// For the foot of the page, which takes it over.
  QWidget* bar() const;
  /// Takes the keys back from the code or another page; else it leaves.
  void escape();

 private:
  void begin();
  void refresh();
  void goTo(const QString& variant);

  Workbench& workbench_;
  Commands& commands_;
  ShownResult& shown_;
  DockArea& area_;
  Stage* stage_;
  Dock* stageDock_;
  PresenterBar* bar_;
  /// The one last presented, only to tell when another is opened.
  const Document* document_ = nullptr;
};

}  // namespace kernelpad::ui
