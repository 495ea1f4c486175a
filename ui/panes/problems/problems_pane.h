#pragma once

#include <QStackedWidget>
#include <QTimer>

#include "ui/kit/commands.h"
#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/state/documents.h"

namespace kernelpad::ui {

/// The compiler's diagnostics and a run's faults.
class ProblemsPane : public QStackedWidget {
 public:
  explicit ProblemsPane(Context& context);

 private:
  void refresh();
  void fill();
  void choose(int row);
  void goToNext();
  void reportFilled();

  Workbench& workbench_;
  Documents& documents_;
  QAction* applyFix_ = nullptr;
  /// Errors come and go within a word, and the pane must not.
  QTimer settling_;
  bool filled_ = false;

  Placeholder* placeholder_;
  Table* table_;
  QList<Diagnostic> problems_;
  /// This one shows its details, such as the instantiations that led to it.
  int unfolded_ = -1;
};

}  // namespace kernelpad::ui
