#include "ui/shell/playground_page.h"

#include <QTabBar>

#include "ui/kit/controls.h"
#include "ui/shell/hand_offs.h"
#include "ui/shell/presentation.h"
#include "ui/shell/run_bar.h"
#include "ui/shell/tab_order.h"

namespace kernelpad::ui {

PlaygroundPage::PlaygroundPage(Context& context) : WindowPart(context) {
  for (const auto& [info, make] : registry<PaneInfo>()) area_->add(info, make(context));
  layouts_ = new Layouts(context, *area_);
  auto* presentation = new Presentation(context, *area_);
  auto* runBar = new RunBar(context, [presentation] { presentation->escape(); });
  new HandOffs(context, this);

  QVBoxLayout* layout = addColumn(*this);
  addWidgets(*layout, {runBar, separator(Qt::Horizontal)});
  layout->addWidget(area_, 1);
  layout->addWidget(presentation);

  connect(&workbench_, &Workbench::showWanted, this, [this](const QString& title) {
    Dock* dock = area_->find(title);
    if (dock == nullptr) return;
    workbench_.show("Playground");
    if (!workbench_.presenting()) area_->open(*dock);
  });
  connect(&workbench_, &Workbench::offered, this,
          [this](const QString& title) { area_->offer(area_->get(title)); });
  connect(&workbench_, &Workbench::filledChanged, this, [this](const QString& title, bool filled) {
    area_->setFilled(area_->get(title), filled);
  });
  connect(&workbench_, &Workbench::presentingChanged, this, [=, this] {
    runBar->setHidden(workbench_.presenting());
    tabs().tabBar()->setHidden(workbench_.presenting());
    if (!workbench_.presenting()) tabs().editor()->setFocus();
  });
  connect(area_, &DockArea::sightChanged, this, [=, this] {
    runBar->setVerdictShown(!area_->get("Result").inFront());
    QHash<QString, bool> inSight;
    for (const Dock* dock : area_->docks()) inSight[dock->objectName()] = dock->inFront();
    workbench_.setInSight(inSight);
  });

  // Tab indents in the editor, so it cannot lead out of it.
  commands_.section("View", 2, this)
      .add("leaveEditor", {"Move the Foc&us Out of or Into the Editor", {{"F7"}}}, [this] {
        QWidget* editor = tabs().editor();
        const bool leaves = editor->hasFocus();
        workbench_.show("Playground");
        giveFocusTo(leaves ? *neighbourOf(editor, *window(), true) : *editor, Qt::TabFocusReason);
      });
}

}  // namespace kernelpad::ui
