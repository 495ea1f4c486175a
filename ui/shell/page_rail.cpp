#include "ui/shell/page_rail.h"

#include <QToolButton>

#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

PageRail::PageRail()
    : strip_(new QWidget),
      buttons_(new QVBoxLayout),
      pages_(new QStackedWidget),
      choices_(new QActionGroup(this)) {
  buttons_->setContentsMargins(kGrid / 2, kGrid, kGrid / 2, kGrid);
  buttons_->setSpacing(kGrid / 2);
  buttons_->addStretch();
  auto* layout = new QHBoxLayout(this);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  auto* strip = new QHBoxLayout(strip_);
  strip->setContentsMargins({});
  strip->setSpacing(0);
  strip->addLayout(buttons_);
  strip->addWidget(separator(Qt::Vertical));
  layout->addWidget(strip_);
  layout->addWidget(pages_, 1);
}

void PageRail::addPage(QAction* action, QWidget* page) {
  choices_->addAction(action)->setCheckable(true);
  action->setChecked(pages_->addWidget(page) == 0);
  connect(action, &QAction::triggered, this, [this, page] { pages_->setCurrentWidget(page); });

  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  button->setIconSize({22, 22});
  button->setFont(textFont(TextSize::Small));
  button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  button->setMinimumHeight(7 * kGrid);
  buttons_->insertWidget(buttons_->count() - 1, button);
}

}  // namespace kernelpad::ui
