#pragma once

#include <QBoxLayout>
#include <QStackedWidget>

#include "ui/kit/registry.h"
#include "ui/kit/window_part.h"

namespace kernelpad::ui {

/// The pages, and the narrow strip of buttons that switches between them.
class PageRail : public QWidget, private WindowPart {
 public:
  explicit PageRail(Context& context);

  /// Takes ownership of the page. The first is shown at the start.
  void addPage(const PageInfo& info, QWidget* page);

 private:
  QVBoxLayout* buttons_ = new QVBoxLayout;
  QStackedWidget* pages_ = new QStackedWidget;
  QActionGroup* choices_ = new QActionGroup(this);
};

}  // namespace kernelpad::ui
