#include "ui/shell/tab_order.h"

#include <QLayout>
#include <QMainWindow>

namespace kernelpad::ui {
namespace {

void addLaidOut(const QLayout& layout, QList<QWidget*>& widgets) {
  for (int at = 0; at < layout.count(); ++at) {
    QLayoutItem* item = layout.itemAt(at);
    if (item->layout() != nullptr) addLaidOut(*item->layout(), widgets);
    if (item->widget() != nullptr) widgets.append(item->widget());
  }
}

void addInReadingOrder(QWidget& parent, QList<QWidget*>& widgets) {
  widgets.append(&parent);
  QList<QWidget*> children;
  if (parent.layout() != nullptr && qobject_cast<QMainWindow*>(&parent) == nullptr)
    addLaidOut(*parent.layout(), children);
  // Splitters, tabs and scroll areas place theirs with no layout, and docks are in no order.
  QList<QWidget*> placed = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
  placed.removeIf([&](QWidget* child) { return children.contains(child); });
  std::ranges::stable_sort(placed, {},
                           [](const QWidget* child) { return std::pair(child->y(), child->x()); });
  for (QWidget* child : children + placed) {
    if (child->isVisible() && !child->isWindow()) addInReadingOrder(*child, widgets);
  }
}

}  // namespace

QWidget* neighbourOf(const QWidget* from, QWidget& root, bool next) {
  QList<QWidget*> widgets;
  addInReadingOrder(root, widgets);
  if (!next) std::ranges::reverse(widgets);
  std::ranges::rotate(widgets, widgets.begin() + widgets.indexOf(from) + 1);
  const auto found = std::ranges::find_if(widgets, [](const QWidget* widget) {
    return widget->isEnabled() && widget->focusProxy() == nullptr &&
           (widget->focusPolicy() & Qt::TabFocus) != 0;
  });
  return found != widgets.end() ? *found : nullptr;
}

}  // namespace kernelpad::ui
