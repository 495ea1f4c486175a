#include "ui/shell/presentation.h"

#include <QKeyEvent>
#include <QTimer>

#include "ui/kit/flat_style.h"

namespace kernelpad::ui {
namespace {

/// The titles of the panes that suit a hall. The stage stands in for the first.
const QStringList kPresentedViews{"Result",   "Warps",     "Variables", "Buffers", "Output",
                                  "Assembly", "Occupancy", "Sweep",     "Counts",  "Lesson"};
/// A talk never starts with the last ones.
constexpr qsizetype kLaterViews = 2;

bool isStepped(const QString& view) { return view == "Warps" || view == "Variables"; }

}  // namespace

Presentation::Presentation(Context& context, DockArea& area) : WindowPart(context), area_(area) {
  setFocusPolicy(Qt::StrongFocus);
  keys_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  reveal_->setText("Reveal");
  reveal_->setProperty(kPrimaryButton, true);
  QHBoxLayout* row = addRow(*this, {2 * kGrid, kGrid / 2, kGrid, kGrid / 2}, kGrid);
  row->addWidget(variant_);
  row->addSpacing(kGrid);
  row->addWidget(keys_, 1);
  row->addWidget(reveal_);
  addButton(*row, guessFirst_);
  views_ = addChooser(*row, "Presented view", "What stands beside the code (V)");
  views_->addItems(kPresentedViews);
  addButton(*row, commands_.action("present"));
  for (Dock* dock : area.docks()) dock->installEventFilter(this);
  hide();

  connect(views_, &QComboBox::activated, this, &Presentation::refresh);
  connect(reveal_, &QToolButton::clicked, this, [this] { setRevealed(true); });
  connect(guessFirst_, &QAction::toggled, this, [this] { setRevealed(false); });
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this,
             &Presentation::refresh);
  connect(&context.get<CurrentRun>(), &CurrentRun::activityChanged, this, &Presentation::refresh);
  connect(&workbench_, &Workbench::showWanted, this, [this](const QString& title) {
    if (!workbench_.presenting() || !kPresentedViews.contains(title)) return;
    views_->setCurrentText(title);
    refresh();
  });
  connect(&workbench_, &Workbench::presentingChanged, this, [this] {
    setVisible(workbench_.presenting());
    if (workbench_.presenting()) {
      begin();
    } else {
      area_.showOnly(nullptr);
      refresh();
    }
  });
}

void Presentation::setRevealed(bool revealed) {
  revealed_ = revealed;
  refresh();
}

void Presentation::begin() {
  // It goes on with a view that was in sight beside the result.
  const auto last = kPresentedViews.end() - kLaterViews;
  const auto inSight =
      std::find_if(kPresentedViews.begin() + 1, last,
                   [this](const QString& title) { return area_.get(title).inFront(); });
  views_->setCurrentText(inSight != last ? *inSight : kPresentedViews.first());
  setRevealed(false);
  setFocus();
  if (shown_.variant() != nullptr && view() == "Result")
    goTo(QString(shown_.document().result()->variants.first().name));
}

void Presentation::stepBy(int steps) {
  if (index_ + steps < 0 || index_ + steps >= variants_.size()) return;
  // An earlier one has been seen already.
  revealed_ = steps < 0;
  goTo(variants_.value(index_ + steps));  // a copy, since the list is renewed meanwhile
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
  if (hasFocus()) {
    commands_.action("present")->setChecked(false);
  } else {
    workbench_.show("Playground");
    setFocus();
  }
}

void Presentation::refresh() {
  Document& document = shown_.document();
  const VariantResult* variant = shown_.variant();
  const bool opened = std::exchange(document_, &document) != &document;
  variants_.clear();
  for (const VariantResult& each :
       variant != nullptr ? document.result()->variants : QList<VariantResult>())
    variants_.append(each.name);
  index_ = variant != nullptr ? variants_.indexOf(variant->name) : -1;
  if (opened) revealed_ = false;
  // The marks are of all variants, so they would give away those that are still to come.
  document.setFaultsMarked(!workbench_.presenting() || !guessFirst_->isChecked() ||
                           (!hidesResult() && index_ + 1 == variants_.size()));
  if (!workbench_.presenting()) return;
  // Later, since opening a file ends with the focus in its code.
  if (opened) QTimer::singleShot(0, this, qOverload<>(&QWidget::setFocus));

  const bool several = variants_.size() > 1;
  const QString place = QString("%1 of %2: ").arg(index_ + 1).arg(variants_.size());
  variant_->setText(several ? place + variant->name : QString());
  QStringList keys;
  if (several) keys << "← → variant";
  if (isStepped(view())) keys << "↑ ↓ step";
  keys_->setText((keys << "V view" << (hidesResult() ? "Space reveals" : "H hides")).join("     "));
  reveal_->setVisible(hidesResult());
  stage_->present(hidesResult());
  area_.showOnly(view() == "Result" || hidesResult() ? stageDock_ : &area_.get(view()));
}

bool Presentation::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress || isHidden()) return false;
  event->accept();
  keyPressEvent(static_cast<QKeyEvent*>(event));
  return event->isAccepted();
}

void Presentation::keyPressEvent(QKeyEvent* event) {
  switch (event->key()) {
    case Qt::Key_Left:
    case Qt::Key_PageUp:
      stepBy(-1);
      break;
    case Qt::Key_Right:
      stepBy(1);
      break;
    case Qt::Key_PageDown:  // a clicker has only this key for going on
    case Qt::Key_Space:
      if (hidesResult()) {
        setRevealed(true);
      } else {
        stepBy(1);
      }
      break;
    case Qt::Key_Up:
    case Qt::Key_Down:
      if (isStepped(view()))
        commands_.action(event->key() == Qt::Key_Up ? "stepBack" : "stepForward")->trigger();
      break;
    case Qt::Key_H:
      guessFirst_->setChecked(!hidesResult());
      setRevealed(false);
      break;
    case Qt::Key_V:
      views_->setCurrentIndex((views_->currentIndex() + 1) % views_->count());
      refresh();
      break;
    default:
      event->ignore();
  }
}

}  // namespace kernelpad::ui
