#include "ui/pages/monitor/compact_window.h"

#include <QCloseEvent>
#include <QMainWindow>

#include "ui/kit/icons.h"
#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kCompactGeometryKey = "monitor/compactGeometry";

}  // namespace

CompactWindow::CompactWindow(Context& context, QAction& openMonitor)
    : WindowPart(context),
      toggle_(commands_.section("GPU", 3, this)
                  .add("compactMonitor", {.text = "Compac&t Window",
                                          .keys = {{"Ctrl+Shift+G"}},
                                          .brief = "Compact",
                                          .toolTip = "A line for each GPU, on top of all windows",
                                          .checkable = true})) {
  setWindowFlags(Qt::Window | Qt::WindowStaysOnTopHint);
  setAttribute(Qt::WA_QuitOnClose, false);
  setAttribute(Qt::WA_ShowWithoutActivating);
  setWindowTitle("GPUs");
  setWindowIcon(icon("kernelpad"));
  setAccessibleName("Compact monitor");
  addWidget(table_);
  addAction(toggle_);
  if (!restoreGeometry(QSettings().value(kCompactGeometryKey).toByteArray()))
    resize(80 * kGrid, 8 * kGrid);
  connect(toggle_, &QAction::toggled, this, &QWidget::setVisible);
  connect(&feed_, &MonitorFeed::sampled, this, &CompactWindow::refresh);
  connect(table_, &Table::doubleClicked, &openMonitor, &QAction::trigger);
  context.window().installEventFilter(this);
}

void CompactWindow::refresh() {
  if (!isVisible()) return;
  setEmpty(feed_.history().gpus().isEmpty());
  setPlaceholder(feed_.problem() ? feed_.problem()->message : "Looking for GPUs…");
  if (isEmpty()) {
    setFixedHeight(12 * kGrid);
    return;
  }
  table_->present(feed_.history(), {});
  setFixedHeight(table_->height());
}

void CompactWindow::showEvent(QShowEvent* /*event*/) {
  feed_.setReading(MonitorFeed::Reader::Compact, true);
  refresh();
}

void CompactWindow::hideEvent(QHideEvent* /*event*/) {
  feed_.setReading(MonitorFeed::Reader::Compact, false);
  storeSetting(kCompactGeometryKey, saveGeometry());
}

void CompactWindow::closeEvent(QCloseEvent* /*event*/) { toggle_->setChecked(false); }

bool CompactWindow::eventFilter(QObject* /*watched*/, QEvent* event) {
  // Minimising is the kind of hiding that comes from outside.
  if (event->type() == QEvent::Hide && !event->spontaneous()) toggle_->setChecked(false);
  return false;
}

}  // namespace kernelpad::ui
