#pragma once

#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/state/current_compile.h"
#include "ui/state/hardware.h"

namespace kernelpad::ui {

/// The launch at the caret on every target. It compiles only while it is shown, and in a worker of
/// its own, so that typing never waits for it.
class TargetsPane : public QStackedWidget {
 public:
  explicit TargetsPane(Context& context);

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void refresh();
  void compileNext();

  const CurrentCompile& compile_;
  const Hardware& hardware_;
  Placeholder* placeholder_;
  Table* table_;
  CompileClient compiler_;
  /// What `compiled_` is of.
  CompileRequest request_;
  int generation_ = -1;
  QHash<QString, Compilation> compiled_;
  bool compiling_ = false;
};

}  // namespace kernelpad::ui
