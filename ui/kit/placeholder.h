#pragma once

#include <QStackedWidget>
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
  PlainLabel* sentence_ = paragraph(Colour::Muted);
  QToolButton* button_ = new QToolButton;
};

/// Shows a placeholder while it is empty, as it is at first, and else the widget added to it.
class PlaceholderStack : public QStackedWidget {
 public:
  PlaceholderStack() { addWidget(placeholder_); }

  void setPlaceholder(const QString& sentence, QAction* action = nullptr) {
    placeholder_->present(sentence, action);
  }
  bool isEmpty() const { return currentIndex() == 0; }
  void setEmpty(bool empty) { setCurrentIndex(empty ? 0 : 1); }

 private:
  Placeholder* placeholder_ = new Placeholder;
};

}  // namespace kernelpad::ui
