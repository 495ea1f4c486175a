#include "ui/kit/placeholder.h"

#include <QAction>
#include <QBoxLayout>

namespace kernelpad::ui {

Placeholder::Placeholder()
    : sentence_((new PlainLabel({}, Colour::Muted))->asParagraph()), button_(new QToolButton) {
  setBackgroundRole(QPalette::Base);
  setAutoFillBackground(true);
  sentence_->setAlignment(Qt::AlignCenter);
  auto* layout = new QVBoxLayout(this);
  layout->setContentsMargins(3 * kGrid, 2 * kGrid, 3 * kGrid, 2 * kGrid);
  layout->setSpacing(2 * kGrid);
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
