#pragma once

#include <QComboBox>

#include "ui/shell/actions.h"
#include "ui/state/session.h"

namespace kernelpad::ui {

/// The device, the target and the cache, with Run, Stop and Live.
class RunBar : public QWidget {
 public:
  RunBar(Session& session, const Actions& actions);

 private:
  void listChoices();
  void refresh();

  Session& session_;
  QComboBox* devices_;
  QComboBox* targets_;
  QComboBox* caches_;
};

}  // namespace kernelpad::ui
