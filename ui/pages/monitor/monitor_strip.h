#pragma once

#include <QAbstractButton>

#include "ui/kit/chart_series.h"
#include "ui/state/chosen_device.h"
#include "ui/state/monitor_feed.h"

namespace kernelpad::ui {

/// The chosen GPU's last minute and its main readings, for the status bar. It has no width until
/// there is a GPU.
class MonitorStrip : public QAbstractButton {
 public:
  explicit MonitorStrip(Context& context);

 protected:
  void paintEvent(QPaintEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void refresh();

  MonitorFeed& feed_;
  const ChosenDevice& chosen_;
  /// The utilisation from 0 to 1, against the share of the minute.
  Series busy_{.style = Series::Style::Spread};
  /// Not the button's own text, each change of which would lay the window out again.
  QString text_;
  bool alarmed_ = false;
};

}  // namespace kernelpad::ui
