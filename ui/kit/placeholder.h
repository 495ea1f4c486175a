#pragma once

#include <QToolButton>

#include "ui/kit/plain_label.h"

namespace kernelpad::ui {

/// What a pane shows in place of its contents: one sentence, and at most one action.
class Placeholder : public QWidget {
 public:
  Placeholder();

  /// `action` is not owned, and may be null.
  void present(const QString& sentence, QAction* action = nullptr);

 private:
  PlainLabel* sentence_;
  QToolButton* button_;
};

}  // namespace kernelpad::ui
