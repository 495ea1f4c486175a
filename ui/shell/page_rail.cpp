#include "ui/shell/page_rail.h"

#include "ui/kit/controls.h"
#include "ui/kit/icons.h"

namespace kernelpad::ui {

PageRail::PageRail(Context& context) : WindowPart(context) {
  buttons_->setContentsMargins(kGrid / 2, kGrid, kGrid / 2, kGrid);
  buttons_->setSpacing(kGrid / 2);
  buttons_->addStretch();
  auto* strip = new QWidget;
  QHBoxLayout* edge = addRow(*strip);
  edge->addLayout(buttons_);
  edge->addWidget(separator(Qt::Vertical));
  QHBoxLayout* layout = addRow(*this);
  layout->addWidget(strip);
  layout->addWidget(pages_, 1);
  connect(&workbench_, &Workbench::presentingChanged, this,
          [this, strip] { strip->setHidden(workbench_.presenting()); });
}

void PageRail::addPage(const PageInfo& info, QWidget* page) {
  const QString title = withoutMnemonic(info.title);
  QAction* action = choices_->addAction(commands_.section("View", 1, this)
                                            .add("show" + title,
                                                 {.text = info.title,
                                                  .keys = {{info.key}},
                                                  .icon = icon(info.icon),
                                                  .checkable = true},
                                                 [this, page] { pages_->setCurrentWidget(page); }));
  action->setChecked(pages_->addWidget(page) == 0);
  connect(&workbench_, &Workbench::showWanted, action, [action, title](const QString& wanted) {
    if (wanted == title) action->trigger();
  });

  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setAutoRaise(true);
  button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
  button->setIconSize({22, 22});
  button->setFont(textFont(TextSize::Small));
  button->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  button->setMinimumHeight(6 * kGrid);
  buttons_->insertWidget(buttons_->count() - 1, button);
}

}  // namespace kernelpad::ui
