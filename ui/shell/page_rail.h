#pragma once

#include <QActionGroup>
#include <QBoxLayout>
#include <QStackedWidget>

namespace kernelpad::ui {

/// The pages, and the narrow strip of buttons that switches between them.
class PageRail : public QWidget {
 public:
  PageRail();

  /// Takes ownership of the page, which `action` then shows. The first is shown at the start.
  void addPage(QAction* action, QWidget* page);

  void setButtonsHidden(bool hidden) { strip_->setHidden(hidden); }

 private:
  QWidget* strip_;
  QVBoxLayout* buttons_;
  QStackedWidget* pages_;
  QActionGroup* choices_;
};

}  // namespace kernelpad::ui
