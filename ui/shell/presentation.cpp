#include "ui/shell/presentation.h"

#include <QTimer>

#include "ui/shell/presenter_bar.h"
#include "ui/shell/stage.h"
#include "ui/state/current_run.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {
namespace {

/// The titles of the panes that suit a hall. The stage stands in for the first.
const QStringList kPresentedViews{"Result",   "Warps",     "Buffers", "Output",
                                  "Assembly", "Occupancy", "Sweep"};

}  // namespace

Presentation::Presentation(Context& context, DockArea& area)
    : QObject(&area),
      workbench_(context.get<Workbench>()),
      commands_(context.get<Commands>()),
      shown_(context.get<ShownResult>()),
      area_(area),
      stage_(new Stage(context)),
      stageDock_(area.add({"Stage"}, stage_)),
      bar_(new PresenterBar(commands_, kPresentedViews)) {
  for (Dock* dock : area.docks()) dock->installEventFilter(bar_);
  bar_->hide();
  connect(bar_, &PresenterBar::viewChanged, this, &Presentation::refresh);
  connect(bar_, &PresenterBar::variantChosen, this, &Presentation::goTo);
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
             &Presentation::refresh);
  connect(&context.get<CurrentRun>(), &CurrentRun::activityChanged, this, &Presentation::refresh);
  connect(&workbench_, &Workbench::showWanted, this, [this](const QString& title) {
    if (!workbench_.presenting() || !kPresentedViews.contains(title)) return;
    bar_->setView(title);
    refresh();
  });
  connect(&workbench_, &Workbench::presentingChanged, this, [this] {
    bar_->setVisible(workbench_.presenting());
    if (workbench_.presenting()) {
      begin();
    } else {
      area_.showOnly(nullptr);
      refresh();
    }
  });
}

QWidget* Presentation::bar() const { return bar_; }

void Presentation::begin() {
  // It goes on with a view that was in sight beside the result.
  const auto inSight =
      std::find_if(kPresentedViews.begin() + 1, kPresentedViews.end(),
                   [this](const QString& title) { return area_.find(title)->inFront(); });
  bar_->setView(inSight != kPresentedViews.end() ? *inSight : kPresentedViews.first());
  bar_->hideAgain();
  refresh();
  bar_->setFocus();
  if (shown_.variant() != nullptr && bar_->view() == "Result")
    goTo(QString(shown_.document().result()->variants.first().name));
}

void Presentation::goTo(const QString& variant) {
  shown_.choose(variant);
  Document& document = shown_.document();
  const auto launches = [&](const LaunchOccupancy& each) {
    return each.launch && each.launch->variant == variant && each.kernel.line;
  };
  const auto first = std::ranges::find_if(document.launches(), launches);
  if (first != document.launches().end())
    document.moveCaretTo({*first->kernel.line}, *first->kernel.line - 2);
}

void Presentation::escape() {
  if (bar_->hasFocus()) {
    commands_.action("present")->setChecked(false);
  } else {
    workbench_.show("Playground");
    bar_->setFocus();
  }
}

void Presentation::refresh() {
  Document& document = shown_.document();
  const VariantResult* variant = shown_.variant();
  const bool opened = std::exchange(document_, &document) != &document;
  QStringList names;
  for (const VariantResult& each :
       variant != nullptr ? document.result()->variants : QList<VariantResult>())
    names.append(each.name);
  const qsizetype index = variant != nullptr ? names.indexOf(variant->name) : -1;
  if (opened) bar_->hideAgain();
  // The marks are of all variants, so they would give away those that are still to come.
  document.setFaultsMarked(!workbench_.presenting() ||
                           !commands_.action("guessFirst")->isChecked() ||
                           (!bar_->hidesResult() && index + 1 == names.size()));
  if (!workbench_.presenting()) return;
  // Later, since opening a file ends with the focus in its code.
  if (opened) QTimer::singleShot(0, bar_, qOverload<>(&QWidget::setFocus));
  bar_->present(names, index);
  stage_->present(bar_->hidesResult());
  area_.showOnly(bar_->view() == "Result" || bar_->hidesResult() ? stageDock_
                                                                 : area_.find(bar_->view()));
}

}  // namespace kernelpad::ui
