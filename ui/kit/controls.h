#pragma once

#include <QBoxLayout>
#include <QComboBox>
#include <QMessageBox>
#include <QToolButton>

#include "core/base/problem.h"

/// The small parts that every page is put together from.
namespace kernelpad::ui {

/// Gives `widget` a column with no margins or gaps.
QVBoxLayout* addColumn(QWidget& widget);
/// A row along the top of `page`, with a line under it. The page's layout is made here.
QHBoxLayout* addBar(QWidget& page);
QToolButton* addButton(QLayout& layout, QAction* action);
/// A button that opens a menu of these, which it does not own.
QToolButton* addMenuButton(QLayout& layout, const QString& text, const QList<QAction*>& actions);
QComboBox* addChooser(QLayout& layout, const QString& name, const QString& toolTip);

/// A widget in the colour that contents lie on.
QWidget* surface();

/// Also where it lies in another window than the active one, as a floating pane does.
void giveFocusTo(QWidget& widget, Qt::FocusReason reason = Qt::OtherFocusReason);

/// Waits for the user, and gives the button that was pressed.
int ask(QWidget* parent, const QString& text, QMessageBox::StandardButtons buttons,
        QMessageBox::StandardButton preferred);
/// For a file that cannot be read or written. It waits for the user.
void tell(QWidget* parent, const Problem& problem);

}  // namespace kernelpad::ui
