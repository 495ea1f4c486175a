#pragma once

#include <QBoxLayout>
#include <QStackedWidget>

#include "ui/kit/commands.h"
#include "ui/kit/registry.h"
#include "ui/kit/workbench.h"

namespace kernelpad::ui {

/// The pages, and the narrow strip of buttons that switches between them.
class PageRail : public QWidget {
 public:
  explicit PageRail(Context& context);

  /// Takes ownership of the page. The first is shown at the start.
  void addPage(const PageInfo& info, QWidget* page);

 private:
  Workbench& workbench_;
  Commands& commands_;
  QVBoxLayout* buttons_;
  QStackedWidget* pages_;
  QActionGroup* choices_;
};

}  // namespace kernelpad::ui
