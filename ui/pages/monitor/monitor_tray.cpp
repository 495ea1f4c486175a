#include "ui/pages/monitor/monitor_tray.h"

#include <QPainter>

#include "core/report/process_text.h"
#include "core/report/reading_text.h"
#include "ui/kit/settings_writer.h"
#include "ui/kit/theme.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kTrayKey = "monitor/tray";
constexpr int kTrayLevels = 8;
constexpr qsizetype kMostTrayBars = 8;

/// It has its own ground, since a tray's colour is not known.
QIcon barsOf(const QList<int>& levels) {
  QPixmap picture(64, 64);
  picture.fill(Qt::transparent);
  QPainter painter(&picture);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(QPen(colour(Colour::Muted), 3));
  painter.setBrush(colour(Colour::Surface));
  painter.drawRoundedRect(QRectF(2, 2, 60, 60), 10, 10);
  const double step = 46.0 / static_cast<double>(levels.size());
  double left = 10;
  for (const int level : levels) {
    const double height = std::max(4.0, 44.0 * level / kTrayLevels);
    painter.fillRect(QRectF(left, 54 - height, step - 2, height),
                     colour(level < 0 ? Colour::Muted : Colour::Accent));
    left += step;
  }
  return picture;
}

}  // namespace

MonitorTray::MonitorTray(Context& context, QAction& openMonitor)
    : WindowPart(context),
      openMonitor_(openMonitor),
      toggle_(commands_.section("GPU", 3, this)
                  .add("trayIcon", {.text = "Icon in the Tray", .checkable = true})) {
  toggle_->setChecked(QSettings().value(kTrayKey, true).toBool());
  connect(toggle_, &QAction::triggered, this, [this](bool wanted) {
    storeSetting(kTrayKey, wanted);
    if (wanted && !QSystemTrayIcon::isSystemTrayAvailable())
      workbench_.notify("This desktop has no tray. The compact window shows the same.");
    nextLook_ = {};
    refresh();
  });
  connect(&feed_, &MonitorFeed::sampled, this, &MonitorTray::refresh);
}

void MonitorTray::makeIcon() {
  menu_.clear();
  menu_.addActions({&openMonitor_, commands_.action("compactMonitor"),
                    commands_.menu("Alerts")->menuAction(), commands_.action("quit")});
  icon_ = std::make_unique<QSystemTrayIcon>();
  icon_->setContextMenu(&menu_);
  connect(icon_.get(), &QSystemTrayIcon::activated, this,
          [this](QSystemTrayIcon::ActivationReason reason) {
            if (reason == QSystemTrayIcon::Trigger) openMonitor_.trigger();
          });
  levels_.clear();
  feed_.setReading(MonitorFeed::Reader::Tray, true);
}

void MonitorTray::refresh() {
  const QList<GpuHistory>& gpus = feed_.history().gpus();
  if (!toggle_->isChecked() || gpus.isEmpty()) {
    if (std::exchange(icon_, nullptr)) feed_.setReading(MonitorFeed::Reader::Tray, false);
    return;
  }
  if (!icon_ && nextLook_.hasExpired()) {
    nextLook_.setRemainingTime(std::chrono::minutes(1));
    if (QSystemTrayIcon::isSystemTrayAvailable()) makeIcon();
  }
  if (!icon_) return;
  QList<int> levels;
  QStringList lines;
  for (const GpuHistory& each : std::span(gpus).first(std::min(gpus.size(), kMostTrayBars))) {
    const GpuSample& gpu = each.latest();
    const std::optional<double> busy = gpu.reading(Metric::Utilisation).value;
    levels << (busy ? qRound(std::clamp(*busy / 100, 0.0, 1.0) * kTrayLevels) : -1);
    // Some trays read markup, and none has a way to escape it.
    lines << phrases::gpuNumber(gpu).remove('<') + ": " +
                 phrases::reading(gpu, Metric::Utilisation) + ", " +
                 phrases::readingOutOf(gpu, Metric::MemoryUsed, Metric::MemoryTotal);
  }
  if (gpus.size() > kMostTrayBars) lines << QString("and %1 more").arg(gpus.size() - kMostTrayBars);
  if (std::exchange(levels_, levels) != levels) icon_->setIcon(barsOf(levels));
  if (icon_->toolTip() != lines.join('\n')) icon_->setToolTip(lines.join('\n'));
  icon_->show();
}

void MonitorTray::showMessage(const QString& title, const QString& body) {
  if (icon_) icon_->showMessage(title, body);
}

}  // namespace kernelpad::ui
