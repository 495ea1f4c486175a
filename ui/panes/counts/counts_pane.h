#pragma once

#include <QStackedWidget>

#include "ui/kit/placeholder.h"
#include "ui/kit/table.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

/// The simulator's counts for each source line of the shown variant.
class CountsPane : public QStackedWidget {
 public:
  explicit CountsPane(Context& context);

 private:
  void refresh();

  const ShownResult& shown_;
  Placeholder* placeholder_;
  Table* table_;
  /// The source line of each row.
  QList<int> lines_;
};

}  // namespace kernelpad::ui
