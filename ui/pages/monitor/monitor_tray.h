#pragma once

#include <QSystemTrayIcon>

#include "ui/kit/window_part.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

/// An icon with a bar for each GPU, where the desktop has a tray and there is a GPU.
class MonitorTray : public QObject, private WindowPart {
 public:
  /// A click triggers `openMonitor`, which must outlive it.
  MonitorTray(Context& context, QAction& openMonitor);

  /// It does nothing while there is no icon.
  void showMessage(const QString& title, const QString& body);

 private:
  void refresh();
  void makeIcon();

  MonitorFeed& feed_ = context_.get<MonitorFeed>();
  QAction& openMonitor_;
  QAction* toggle_;
  QMenu menu_;
  std::unique_ptr<QSystemTrayIcon> icon_;
  /// In eighths, as they are drawn; -1 for no reading.
  QList<int> levels_;
  /// A tray may start after Kernelpad, and asking takes a call to the desktop.
  QDeadlineTimer nextLook_;
};

}  // namespace kernelpad::ui
