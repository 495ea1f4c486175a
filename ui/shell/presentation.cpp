#include "ui/shell/presentation.h"

#include <QTimer>

#include "ui/shell/presenter_bar.h"
#include "ui/shell/stage.h"

namespace kernelpad::ui {

Presentation::Presentation(Session& session, const Actions& actions, QSplitter& split,
                           QTabWidget& panes, const QList<QWidget*>& chrome)
    : QObject(&split),
      session_(session),
      actions_(actions),
      split_(split),
      panes_(panes),
      chrome_(chrome),
      stage_(new Stage),
      views_(new QStackedWidget),
      bar_(new PresenterBar(
          actions, {"Result", "Warps", "Buffers", "Output", "Assembly", "Occupancy", "Sweep"})) {
  views_->addWidget(&panes);
  views_->addWidget(stage_);
  views_->installEventFilter(bar_);
  split.addWidget(views_);
  bar_->hide();
  connect(bar_, &PresenterBar::changed, this, &Presentation::changed);
  connect(bar_, &PresenterBar::variantChosen, this, &Presentation::goTo);
}

QWidget* Presentation::bar() const { return bar_; }

void Presentation::setView(const QString& name) { bar_->setView(name); }

void Presentation::setActive(bool active) {
  if (active) {
    paneBefore_ = panes_.currentWidget();
    bar_->setView(panes_.tabText(panes_.currentIndex()).section(' ', 0, 0));
    bar_->hideAgain();
    actions_.assemblyBeside->setChecked(false);
  } else {
    panes_.setCurrentWidget(paneBefore_);
  }
  active_ = active;
  bar_->setVisible(active);
  for (QWidget* widget : std::as_const(chrome_)) widget->setHidden(active);
  // The code keeps its half of a narrow projector, whatever the widest pane would like.
  views_->setMinimumWidth(active ? 1 : 0);
  split_.setStretchFactor(1, active ? 1 : 0);
  split_.setOrientation(active ? Qt::Horizontal : Qt::Vertical);
  emit changed();
  if (!active) return;
  split_.setSizes({split_.width(), split_.width()});
  bar_->setFocus();
  const std::optional<RunResult>& result = session_.document()->result();
  if (result && !result->variants.isEmpty() && bar_->view() == "Result")
    goTo(QString(result->variants.first().name));
}

void Presentation::goTo(const QString& variant) {
  emit variantChosen(variant);
  Document& document = *session_.document();
  const auto launches = [&](const LaunchOccupancy& each) {
    return each.launch && each.launch->variant == variant && each.kernel.line;
  };
  const auto first = std::ranges::find_if(document.launches(), launches);
  if (first == document.launches().end()) return;
  const int line = *first->kernel.line;
  document.moveCaretTo({line});
  document.setFirstVisibleLine(static_cast<int>(
      document.SendScintilla(QsciScintilla::SCI_VISIBLEFROMDOCLINE, std::max(0, line - 3))));
}

void Presentation::escape() {
  if (bar_->hasFocus()) {
    actions_.present->setChecked(false);
  } else {
    actions_.showPlayground->trigger();
    bar_->setFocus();
  }
}

void Presentation::present(const VariantResult* variant) {
  Document& document = *session_.document();
  const bool opened = std::exchange(document_, &document) != &document;
  QStringList names;
  for (const VariantResult& each :
       variant != nullptr ? document.result()->variants : QList<VariantResult>())
    names.append(each.name);
  const qsizetype index = variant != nullptr ? names.indexOf(variant->name) : -1;
  if (opened) bar_->hideAgain();
  // The marks are of all variants, so they would give away those that are still to come.
  document.setFaultsMarked(!active_ || !actions_.guessFirst->isChecked() ||
                           (!bar_->hidesResult() && index + 1 == names.size()));
  views_->setCurrentIndex(active_ && (bar_->view() == "Result" || bar_->hidesResult()) ? 1 : 0);
  if (!active_) return;
  // Later, since opening a file ends with the focus in its code.
  if (opened) QTimer::singleShot(0, bar_, qOverload<>(&QWidget::setFocus));
  bar_->present(names, index);
  stage_->present(session_, variant, bar_->hidesResult());
  for (int tab = 0; tab < panes_.count(); ++tab) {
    if (panes_.tabText(tab).startsWith(bar_->view())) panes_.setCurrentIndex(tab);
  }
}

}  // namespace kernelpad::ui
