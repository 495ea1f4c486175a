#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QMessageBox>
#include <QScrollArea>
#include <QSplitter>
#include <QToolButton>

#include "core/base/problem.h"
#include "ui/kit/plain_label.h"

/// The small parts that every page is put together from.
namespace kernelpad::ui {

/// Gives the widget the name that screen readers and tests know it by.
template <class Widget>
Widget* named(const QString& accessibleName, Widget* widget) {
  widget->setAccessibleName(accessibleName);
  return widget;
}

/// Each gives `widget` its layout.
QVBoxLayout* addColumn(QWidget& widget, QMargins margins = {}, int gap = 0);
QHBoxLayout* addRow(QWidget& widget, QMargins margins = {}, int gap = 0);
void addWidgets(QLayout& layout, const QList<QWidget*>& widgets);
/// A row along the top of `page`, with a line under it. The page's layout is made here.
QHBoxLayout* addBar(QWidget& page);
QToolButton* addButton(QLayout& layout, QAction* action);
/// It is seen only while its action is enabled.
void addOccasionalButton(QLayout& layout, QAction* action);
/// A button that opens a menu of these, which it does not own.
QToolButton* addMenuButton(QLayout& layout, const QString& text, const QList<QAction*>& actions);
QComboBox* addChooser(QLayout& layout, const QString& name, const QString& toolTip);
/// Lists the group's actions, shows the one that is checked, and triggers the one that is picked.
void offerChoices(QComboBox& box, const QActionGroup& choices);

/// Takes ownership of the parts, each with its first width. None can be dragged out of sight.
QSplitter* splitterOf(const QList<QWidget*>& parts, const QList<int>& widths);
/// Gives the widget the colour that contents lie on, and returns it.
QWidget* surface(QWidget* widget = new QWidget);

/// Scrolls a widget that takes its width, with no frame.
class Scroller : public QScrollArea {
 public:
  /// It needs no focus if its contents take it.
  explicit Scroller(Qt::FocusPolicy focus = Qt::StrongFocus);
};

/// Also where it lies in another window than the active one, as a floating pane does.
void giveFocusTo(QWidget& widget, Qt::FocusReason reason = Qt::OtherFocusReason);

/// Waits for the user, and gives the button that was pressed.
int ask(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton preferred);
/// For a file that cannot be read or written. It waits for the user.
void tell(QWidget* parent, const Problem& problem);

}  // namespace kernelpad::ui
