#pragma once

#include <QScrollArea>

#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// The report of `kpad doctor`.
class DoctorPage : public QScrollArea {
 public:
  DoctorPage(const Session& session, const Actions& actions);

 private:
  void rebuild();

  const Session& session_;
  const Actions& actions_;
  /// What the page shows: a report, or that one is being made.
  bool showsReport_ = false;
};

}  // namespace kernelpad::ui
