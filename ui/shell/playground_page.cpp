#include "ui/shell/playground_page.h"

#include <QBoxLayout>
#include <QTabBar>

#include "ui/kit/commands.h"
#include "ui/kit/controls.h"
#include "ui/shell/hand_offs.h"
#include "ui/shell/presentation.h"
#include "ui/shell/run_bar.h"
#include "ui/shell/tab_order.h"

namespace kernelpad::ui {

PlaygroundPage::PlaygroundPage(Context& context)
    : editors_(new EditorArea(context)), area_(new DockArea(editors_)) {
  for (const auto& [info, make] : registry<PaneInfo>()) area_->add(info, make(context));
  layouts_ = new Layouts(context, *area_);
  auto* presentation = new Presentation(context, *area_);
  auto* runBar = new RunBar(context, [presentation] { presentation->escape(); });
  new HandOffs(context, this);

  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addWidget(runBar);
  layout->addWidget(separator(Qt::Horizontal));
  layout->addWidget(area_, 1);
  layout->addWidget(presentation->bar());

  auto* workbench = &context.get<Workbench>();
  connect(workbench, &Workbench::showWanted, this, [=, this](const QString& title) {
    Dock* dock = area_->find(title);
    if (dock == nullptr) return;
    workbench->show("Playground");
    if (!workbench->presenting()) area_->open(*dock);
  });
  connect(workbench, &Workbench::offered, this,
          [this](const QString& title) { area_->offer(*area_->find(title)); });
  connect(workbench, &Workbench::filledChanged, this, [this](const QString& title, bool filled) {
    area_->setFilled(*area_->find(title), filled);
  });
  connect(workbench, &Workbench::presentingChanged, this, [=, this] {
    runBar->setHidden(workbench->presenting());
    tabs().tabBar()->setHidden(workbench->presenting());
    if (!workbench->presenting()) tabs().editor()->setFocus();
  });
  connect(area_, &DockArea::sightChanged, this,
          [=, this] { runBar->setVerdictShown(!area_->find("Result")->inFront()); });

  // Tab indents in the editor, so it cannot lead out of it.
  context.get<Commands>()
      .section("View", 2, this)
      .add("leaveEditor", {"Move the Focu&s Out of or Into the Editor", {{"F7"}}}, [=, this] {
        QWidget* editor = tabs().editor();
        const bool leaves = editor->hasFocus();
        workbench->show("Playground");
        giveFocusTo(leaves ? *neighbourOf(editor, *window(), true) : *editor, Qt::TabFocusReason);
      });
}

}  // namespace kernelpad::ui
