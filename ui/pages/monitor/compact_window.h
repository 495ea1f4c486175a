#pragma once

#include "ui/kit/placeholder.h"
#include "ui/kit/window_part.h"
#include "ui/pages/monitor/overview_table.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

/// A line for each GPU, in a small window that stays on top. It has no parent, so that it stays
/// while the main window is minimised.
class CompactWindow : public PlaceholderStack, private WindowPart {
 public:
  /// A double click triggers `openMonitor`.
  CompactWindow(Context& context, QAction& openMonitor);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  bool eventFilter(QObject* watched, QEvent* event) override;

 private:
  void refresh();

  MonitorFeed& feed_ = context_.get<MonitorFeed>();
  OverviewTable* table_ = new OverviewTable(OverviewTable::Form::Compact);
  QAction* toggle_;
};

}  // namespace kernelpad::ui
