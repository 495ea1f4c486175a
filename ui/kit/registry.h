#pragma once

#include <QWidget>

#include <algorithm>

#include "ui/kit/context.h"

namespace kernelpad::ui {

struct PaneInfo {
  /// The letter after & opens it from the Panes menu. Without the &, this is its name everywhere,
  /// stored layouts included.
  const char* title = "";
  /// Its place in the menu, and among tabs.
  int order = 0;
  const char* key = "";
  /// Where it opens in a layout that does not name it.
  Qt::DockWidgetArea area = Qt::BottomDockWidgetArea;
  /// Below the code, it needs more than a few lines.
  bool tall = false;
  /// It opens and closes as Workbench::setFilled() says.
  bool closedWhileEmpty = false;
};

struct PageInfo {
  /// As for a pane, in the View menu.
  const char* title = "";
  int order = 0;
  const char* key = "";
  /// The name of one of resources/icons.
  const char* icon = "";
};

template <class Info>
struct Registered {
  Info info;
  QWidget* (*make)(Context& context);
};

/// Every pane or every page of the program, in order.
template <class Info>
QList<Registered<Info>>& registry() {
  static QList<Registered<Info>> all;
  return all;
}

/// A constant of this type, in the file of a pane or a page, is all that puts it in the window.
/// The widget's constructor takes the Context.
template <class Widget>
struct Registration {
  template <class Info>
  explicit Registration(const Info& info) {
    QList<Registered<Info>>& all = registry<Info>();
    all.append({info, [](Context& context) -> QWidget* { return new Widget(context); }});
    std::ranges::sort(all, {}, [](const Registered<Info>& each) { return each.info.order; });
  }
};

inline QString withoutMnemonic(QString title) { return title.remove('&'); }

}  // namespace kernelpad::ui
