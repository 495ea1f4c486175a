#pragma once

#include <QMenu>
#include <QSet>
#include <QToolButton>

#include "ui/state/chosen_device.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// Chooses which other devices of the current one's model a sweep is spread over. It is hidden
/// while there are none.
class SweepDevicesButton : public QToolButton {
 public:
  explicit SweepDevicesButton(Context& context);

  /// The current device comes first.
  QList<DeviceInfo> chosen() const;

 private:
  QList<DeviceInfo> peers() const;
  void listPeers();
  void refresh();

  const Hardware& hardware_;
  const ChosenDevice& own_;
  QMenu* menu_ = new QMenu(this);
  QSet<QString> chosenKeys_;
};

}  // namespace kernelpad::ui
