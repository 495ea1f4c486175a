#pragma once

#include "core/analysis/alerts.h"
#include "ui/kit/desktop_notifier.h"
#include "ui/kit/window_part.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

/// The menu of what to be told of, and the telling. Each alert is off until it is chosen.
class AlertCommands : public QObject, private WindowPart {
 public:
  explicit AlertCommands(Context& context);

  QList<QAction*> actions() const { return commands_.menu("Alerts")->actions(); }

  /// Called for a notification that the desktop did not take.
  std::function<void(const QString& title, const QString& body)> showElsewhere;

 private:
  QAction* addChoice(int section, const QString& key, const QString& text);
  void follow();
  void take(const MachineSample& sample);

  MonitorFeed& feed_ = context_.get<MonitorFeed>();
  QMap<Alert::Kind, QAction*> kinds_;
  QAction* onlyOwn_ = nullptr;
  /// Absent while no alert is chosen.
  std::optional<AlertWatch> watch_;
  DesktopNotifier desktop_;
};

}  // namespace kernelpad::ui
