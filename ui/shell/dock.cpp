#include "ui/shell/dock.h"

#include <QApplication>
#include <QEvent>
#include <QLayout>

#include "ui/kit/controls.h"
#include "ui/shell/tab_order.h"

namespace kernelpad::ui {

Dock::Dock(const PaneInfo& info, QWidget* pane, QMainWindow& area)
    : QDockWidget(withoutMnemonic(info.title), &area), area_(area), info_(info), pane_(pane) {
  setObjectName(windowTitle());
  scroller_->setFrameShape(QFrame::NoFrame);
  scroller_->setFocusPolicy(Qt::NoFocus);
  scroller_->setMinimumSize(32 * kGrid, 9 * kGrid);
  scroller_->setWidget(pane);
  scroller_->viewport()->installEventFilter(this);
  setWidget(scroller_);
  connect(pane, &QWidget::windowTitleChanged, this, &QWidget::setWindowTitle);
}

bool Dock::event(QEvent* event) {
  if (event->type() == QEvent::Move || event->type() == QEvent::Show) pane_->setHidden(behind());
  return QDockWidget::event(event);
}

// Left to itself, a scroll area would scroll a pane that is merely shorter than it prefers.
bool Dock::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize || event->type() == QEvent::LayoutRequest) {
    const QSize least = pane_->minimumSizeHint().expandedTo(pane_->minimumSize());
    const QSize most = scroller_->maximumViewportSize();
    const bool fits = most.expandedTo(least) == most;
    pane_->resize(fits ? most : scroller_->viewport()->size().expandedTo(least));
  }
  return false;
}

void Dock::bringToFront() {
  show();
  area_.layout()->activate();
  // Qt takes no notice of raising what is on top already, even behind a tab.
  if (!isFloating()) lower();
  raise();
}

void Dock::setVisible(bool visible) {
  if (!visible && isAncestorOf(QApplication::focusWidget())) giveFocusTo(*area_.centralWidget());
  QDockWidget::setVisible(visible);
}

void Dock::takeFocus() {
  QWidget* first = neighbourOf(nullptr, *pane_, true);
  giveFocusTo(first != nullptr ? *first : *scroller_, Qt::TabFocusReason);
}

}  // namespace kernelpad::ui
