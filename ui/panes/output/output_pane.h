#pragma once

#include <QPlainTextEdit>
#include <QStackedWidget>

#include "core/model/result.h"
#include "ui/kit/placeholder.h"

namespace kernelpad::ui {

/// What the shown variant printed.
class OutputPane : public QStackedWidget {
 public:
  OutputPane();

  /// Null before any run.
  void present(const VariantResult* variant);
  qsizetype lineCount() const { return lineCount_; }

 private:
  void showMore();

  Placeholder* placeholder_;
  QPlainTextEdit* view_;
  QString output_;
  qsizetype lineCount_ = 0;
  /// How much of `output_` the view has. A megabyte at once would hold up the window.
  qsizetype shown_ = 0;
  QTimer* filler_;
};

}  // namespace kernelpad::ui
