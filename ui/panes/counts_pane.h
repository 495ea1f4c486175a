#pragma once

#include <QStackedWidget>

#include "ui/playground/document.h"
#include "ui/widgets/placeholder.h"
#include "ui/widgets/table.h"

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
