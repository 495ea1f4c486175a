#pragma once

#include <QDockWidget>
#include <QMainWindow>
#include <QScrollArea>

#include "ui/kit/registry.h"

namespace kernelpad::ui {

/// A pane's frame. The pane is hidden while another tab is in front, so that it does no work, and
/// is scrolled where it has too little room, so that no part of it is out of reach.
class Dock : public QDockWidget {
 public:
  /// Takes ownership of the pane, whose window title it shows if it has one.
  Dock(const PaneInfo& info, QWidget* pane, QMainWindow& area);

  const PaneInfo& info() const { return info_; }
  /// Open, and not behind another tab.
  bool inFront() const { return !isHidden() && !behind(); }
  void bringToFront();
  void takeFocus();
  /// The focus of a pane that closes goes to the code, where Qt would give it to some button.
  void setVisible(bool visible) override;

  /// For a pane that is closed while empty: it has contents, or the user has opened it anyway.
  bool filled = false;
  bool keptOpen = false;

 protected:
  bool event(QEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  /// Qt does not hide the tabs that are behind. It moves them out of the window.
  bool behind() const { return !isFloating() && geometry().right() < 0; }

  QMainWindow& area_;
  PaneInfo info_;
  QWidget* pane_;
  QScrollArea* scroller_ = new QScrollArea;
};

}  // namespace kernelpad::ui
