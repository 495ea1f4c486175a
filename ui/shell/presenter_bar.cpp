#include "ui/shell/presenter_bar.h"

#include <QKeyEvent>

#include "ui/kit/controls.h"
#include "ui/kit/flat_style.h"

namespace kernelpad::ui {

PresenterBar::PresenterBar(Commands& commands, const QStringList& views)
    : commands_(commands),
      variant_(new PlainLabel({}, Colour::Text, TextSize::Body, true)),
      keys_(new PlainLabel({}, Colour::Muted, TextSize::Small)),
      reveal_(new QToolButton) {
  setFocusPolicy(Qt::StrongFocus);
  variant_->setAccessibleName("Presented variant");
  keys_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  reveal_->setText("Reveal");
  reveal_->setProperty(FlatStyle::kPrimary, true);
  auto* row = new QHBoxLayout(this);
  row->setContentsMargins(2 * kGrid, kGrid / 2, kGrid, kGrid / 2);
  row->setSpacing(kGrid);
  row->addWidget(variant_);
  row->addSpacing(kGrid);
  row->addWidget(keys_, 1);
  row->addWidget(reveal_);
  addButton(*row, commands_.action("guessFirst"));
  views_ = addChooser(*row, "Presented view", "What stands beside the code (V)");
  views_->addItems(views);
  addButton(*row, commands_.action("present"));
  connect(views_, &QComboBox::activated, this, &PresenterBar::viewChanged);
  connect(reveal_, &QToolButton::clicked, this, &PresenterBar::reveal);
  connect(commands_.action("guessFirst"), &QAction::toggled, this, [this] {
    revealed_ = false;
    emit viewChanged();
  });
}

void PresenterBar::setView(const QString& name) {
  views_->setCurrentIndex(std::max(0, views_->findText(name)));
}

void PresenterBar::present(const QStringList& variants, qsizetype index) {
  variants_ = variants;
  index_ = index;
  variant_->setText(variants.size() > 1
                        ? QString("%1 of %2: %3")
                              .arg(QString::number(index + 1), QString::number(variants.size()),
                                   variants.value(index))
                        : QString());
  QStringList keys;
  if (variants.size() > 1) keys << "← → variant";
  if (view() == "Warps") keys << "↑ ↓ step";
  keys_->setText((keys << "V view" << (hidesResult() ? "Space reveals" : "H hides")).join("     "));
  reveal_->setVisible(hidesResult());
}

void PresenterBar::reveal() {
  revealed_ = true;
  emit viewChanged();
}

void PresenterBar::stepBy(int steps) {
  if (index_ + steps < 0 || index_ + steps >= variants_.size()) return;
  // An earlier one has been seen already.
  revealed_ = steps < 0;
  const QString name = variants_[index_ + steps];  // a copy, since the list is renewed meanwhile
  emit variantChosen(name);
}

bool PresenterBar::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() != QEvent::KeyPress || isHidden()) return false;
  event->accept();
  keyPressEvent(static_cast<QKeyEvent*>(event));
  return event->isAccepted();
}

void PresenterBar::keyPressEvent(QKeyEvent* event) {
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
        reveal();
      } else {
        stepBy(1);
      }
      break;
    case Qt::Key_Up:
    case Qt::Key_Down:
      if (view() == "Warps")
        commands_.action(event->key() == Qt::Key_Up ? "stepBack" : "stepForward")->trigger();
      break;
    case Qt::Key_H:
      commands_.action("guessFirst")->setChecked(!hidesResult());
      revealed_ = false;
      emit viewChanged();
      break;
    case Qt::Key_V:
      views_->setCurrentIndex((views_->currentIndex() + 1) % views_->count());
      emit viewChanged();
      break;
    default:
      event->ignore();
  }
}

}  // namespace kernelpad::ui
