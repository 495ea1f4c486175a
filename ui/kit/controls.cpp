#include "ui/kit/controls.h"

#include <QApplication>
#include <QMenu>

#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

QVBoxLayout* addColumn(QWidget& widget) {
  auto* column = new QVBoxLayout(&widget);
  column->setContentsMargins({});
  column->setSpacing(0);
  return column;
}

QHBoxLayout* addBar(QWidget& page) {
  auto* bar = new QHBoxLayout;
  bar->setContentsMargins(kGrid, kGrid, kGrid, kGrid);
  bar->setSpacing(kGrid);
  QVBoxLayout* layout = addColumn(page);
  layout->addLayout(bar);
  layout->addWidget(separator(Qt::Horizontal));
  return bar;
}

QComboBox* addChooser(QLayout& layout, const QString& name, const QString& toolTip) {
  auto* box = new QComboBox;
  box->setAccessibleName(name);
  box->setToolTip(toolTip);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaxVisibleItems(30);
  box->setFocusPolicy(Qt::TabFocus);  // after a click, typing goes on in the editor
  layout.addWidget(box);
  return box;
}

QToolButton* addButton(QLayout& layout, QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  layout.addWidget(button);
  return button;
}

QToolButton* addMenuButton(QLayout& layout, const QString& text, const QList<QAction*>& actions) {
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

void giveFocusTo(QWidget& widget, Qt::FocusReason reason) {
  const QWidget* active = QApplication::activeWindow();
  if (active != nullptr && active != widget.window()) widget.activateWindow();
  widget.setFocus(reason);
}

int ask(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton preferred) {
  QMessageBox box(QMessageBox::NoIcon, "Kernelpad", text, buttons, parent);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(preferred);
  return box.exec();
}

void tell(QWidget* parent, const Problem& problem) {
  ask(parent, (problem.message + ' ' + problem.remedy).trimmed(), QMessageBox::Ok, QMessageBox::Ok);
}

}  // namespace kernelpad::ui
