#include "ui/kit/placeholder.h"

#include <QAction>

#include "ui/kit/controls.h"

namespace kernelpad::ui {

Placeholder::Placeholder() {
  surface(this);
  sentence_->setAlignment(Qt::AlignCenter);
  QVBoxLayout* layout = addColumn(*this, {3 * kGrid, 2 * kGrid, 3 * kGrid, 2 * kGrid}, 2 * kGrid);
  layout->addStretch();
  layout->addWidget(sentence_);
  layout->addWidget(button_, 0, Qt::AlignHCenter);
  layout->addStretch();
  button_->setToolButtonStyle(Qt::ToolButtonTextOnly);
  button_->hide();
}

void Placeholder::present(const QString& sentence, QAction* action) {
  sentence_->setText(sentence);
  if (QAction* old = button_->defaultAction(); old != nullptr && old != action)
    button_->removeAction(old);
  if (action != nullptr) button_->setDefaultAction(action);
  button_->setVisible(action != nullptr);
}

}  // namespace kernelpad::ui
