#pragma once

#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

/// The simulator's counts for each source line of the shown variant.
class CountsPane : public QStackedWidget {
  Q_OBJECT

 public:
  CountsPane();

  /// `variant` is null before any run.
  void present(const VariantResult* variant, const Document& document);

 signals:
  void lineChosen(int line);

 private:
  Placeholder* placeholder_;
  Table* table_;
  /// The source line of each row.
  QList<int> lines_;
};

}  // namespace kernelpad::ui
