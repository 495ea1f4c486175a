#include "ui/kit/controls.h"

#include <QMenu>

#include "core/report/phrases.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

QHBoxLayout* addBar(QWidget& page) {
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
  bar->setSpacing(kGrid);
  auto* layout = new QVBoxLayout(&page);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  layout->addLayout(bar);
  layout->addWidget(separator(Qt::Horizontal));
  return bar;
}

QComboBox* addChooser(QBoxLayout& layout, const QString& name, const QString& toolTip) {
  auto* box = new QComboBox;
  box->setAccessibleName(name);
  box->setToolTip(toolTip);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaxVisibleItems(30);
  box->setFocusPolicy(Qt::TabFocus);  // after a click, typing goes on in the editor
  layout.addWidget(box);
  return box;
}

QToolButton* addButton(QBoxLayout& layout, QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  layout.addWidget(button);
  return button;
}

QToolButton* addMenuButton(QBoxLayout& layout, const QString& text,
                           const QList<QAction*>& actions) {
  auto* button = new QToolButton;
  auto* menu = new QMenu(button);
  menu->addActions(actions);
  button->setText(text + "…");
  button->setAccessibleName(text);
  QObject::connect(button, &QToolButton::clicked, menu,
                   [=] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
  layout.addWidget(button);
  return button;
}

QWidget* surface() {
  auto* widget = new QWidget;
  widget->setBackgroundRole(QPalette::Base);
  widget->setAutoFillBackground(true);
  return widget;
}

int ask(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton preferred) {
  QMessageBox box(QMessageBox::NoIcon, "Kernelpad", text, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(preferred);
  return box.exec();
}

void tell(QWidget* parent, const Problem& problem) {
  ask(parent, phrases::problem(problem), QMessageBox::Ok, QMessageBox::Ok);
}

}  // namespace kernelpad::ui
