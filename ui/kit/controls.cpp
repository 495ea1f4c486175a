#include "ui/kit/controls.h"

#include <QActionGroup>
#include <QApplication>
#include <QMenu>

namespace kernelpad::ui {

QVBoxLayout* addColumn(QWidget& widget, QMargins margins, int gap) {
  auto* box = new QVBoxLayout(&widget);
  box->setContentsMargins(margins);
  box->setSpacing(gap);
  return box;
}

QHBoxLayout* addRow(QWidget& widget, QMargins margins, int gap) {
  auto* box = new QHBoxLayout(&widget);
  box->setContentsMargins(margins);
  box->setSpacing(gap);
  return box;
}

void addWidgets(QLayout& layout, const QList<QWidget*>& widgets) {
  for (QWidget* widget : widgets) layout.addWidget(widget);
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
  auto* box = named(name, new QComboBox);
  box->setToolTip(toolTip);
  box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  box->setMaxVisibleItems(30);
  box->setFocusPolicy(Qt::TabFocus);  // after a click, typing goes on in the editor
  layout.addWidget(box);
  return box;
}

void offerChoices(QComboBox& box, const QActionGroup& choices) {
  for (const QAction* choice : choices.actions()) {
    const auto follow = [&box, choice, index = box.count()] {
      if (choice->isChecked()) box.setCurrentIndex(index);
    };
    box.addItem(choice->iconText(), choice->data());
    QObject::connect(choice, &QAction::toggled, &box, follow);
    follow();
  }
  QObject::connect(&box, &QComboBox::activated, &choices,
                   [&choices](int index) { choices.actions().at(index)->trigger(); });
}

QToolButton* addButton(QLayout& layout, QAction* action) {
  auto* button = new QToolButton;
  button->setDefaultAction(action);
  button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  layout.addWidget(button);
  return button;
}

void addOccasionalButton(QLayout& layout, QAction* action) {
  QToolButton* button = addButton(layout, action);
  if (!action->isEnabled()) button->hide();
  QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
}

QToolButton* addMenuButton(QLayout& layout, const QString& text, const QList<QAction*>& actions) {
  auto* button = named(text, new QToolButton);
  auto* menu = new QMenu(button);
  menu->addActions(actions);
  button->setText(text + "…");
  QObject::connect(button, &QToolButton::clicked, menu,
                   [=] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
  layout.addWidget(button);
  return button;
}

QSplitter* splitterOf(const QList<QWidget*>& parts, const QList<int>& widths) {
  auto* splitter = new QSplitter;
  for (QWidget* part : parts) splitter->addWidget(part);
  splitter->setChildrenCollapsible(false);
  splitter->setSizes(widths);
  return splitter;
}

QWidget* surface(QWidget* widget) {
  widget->setBackgroundRole(QPalette::Base);
  widget->setAutoFillBackground(true);
  return widget;
}

Scroller::Scroller(Qt::FocusPolicy focus) {
  setFocusPolicy(focus);
  setFrameShape(QFrame::NoFrame);
  setBackgroundRole(QPalette::Base);
  setWidgetResizable(true);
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
