#pragma once

#include <QPlainTextEdit>
#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/workbench.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

/// What the shown variant printed.
class OutputPane : public QStackedWidget {
 public:
  explicit OutputPane(Context& context);

 private:
  void refresh();
  void showMore();

  Workbench& workbench_;
  const ShownResult& result_;
  Placeholder* placeholder_;
  QPlainTextEdit* view_;
  QString output_;

  /// How much of `output_` the view has. A megabyte at once would hold up the window.
  qsizetype shown_ = 0;
  QTimer* filler_;
};

}  // namespace kernelpad::ui
