#pragma once

#include <QScrollArea>

#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// The report of `kpad doctor`.
class DoctorPage : public QScrollArea {
 public:
  explicit DoctorPage(Context& context);

 private:
  void rebuild();

  Hardware& hardware_;
  QAction* again_;
};

}  // namespace kernelpad::ui
