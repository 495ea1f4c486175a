#include "ui/pages/monitor/monitor_strip.h"

#include "core/report/reading_text.h"
#include "ui/kit/plain_label.h"

namespace kernelpad::ui {
namespace {

constexpr int kSeconds = 60;

}  // namespace

MonitorStrip::MonitorStrip(Context& context)
    : feed_(context.get<MonitorFeed>()), chosen_(context.get<ChosenDevice>()) {
  setAccessibleName("GPU readings");
  setFont(textFont(TextSize::Small));
  setFocusPolicy(Qt::NoFocus);
  setCursor(Qt::PointingHandCursor);
  setFixedSize(1, fontMetrics().height() + 4);
  connect(&feed_, &MonitorFeed::sampled, this, &MonitorStrip::refresh);
}

void MonitorStrip::showEvent(QShowEvent* /*event*/) {
  feed_.setReading(MonitorFeed::Reader::Strip, true);
}
void MonitorStrip::hideEvent(QHideEvent* /*event*/) {
  feed_.setReading(MonitorFeed::Reader::Strip, false);
}

void MonitorStrip::refresh() {
  const QList<GpuHistory>& gpus = feed_.history().gpus();
  if (gpus.isEmpty()) return;
  const auto chosen = std::ranges::find_if(gpus, [this](const GpuHistory& gpu) {
    return gpu.latest().machine == chosen_.device().machine &&
           holdsUuid(gpu.latest(), chosen_.device().uuid);
  });
  const GpuHistory& history = chosen != gpus.end() ? *chosen : gpus.first();
  const GpuSample& gpu = history.latest();

  const qint64 end = feed_.history().span().end;
  busy_.points.clear();
  busy_.ends.clear();
  for (const Bucket& bucket :
       history.buckets({end - qint64{1000} * kSeconds, end}, qint64{4} * kSeconds)) {
    const qint64 place = kSeconds - 1 - (end - bucket.span.end + 500) / 1000;
    if (place < 0 || bucket[Metric::Utilisation].count == 0) continue;
    busy_.points.append({static_cast<double>(place) / kSeconds, 0});
    busy_.ends.append(bucket[Metric::Utilisation].high / 100.0);
  }
  QString alarm = gpu.throttling() != 0 ? "Throttled   " : "";
  if (const std::optional<qint64> xid = history.recentXid()) alarm = QString("Xid %1   ").arg(*xid);
  alarmed_ = !alarm.isEmpty();
  const QStringList parts{alarm + phrases::reading(gpu, Metric::Utilisation),
                          phrases::readingOutOf(gpu, Metric::MemoryUsed, Metric::MemoryTotal),
                          phrases::reading(gpu, Metric::Temperature)};
  text_ = gpu.hasReadings() ? parts.join("   ")
                            : phrases::absence(gpu.reading(Metric::Utilisation).absence);
  // They stand beside the chosen device's name, and must not pass for its own.
  if (chosen == gpus.end()) text_.prepend(gpu.title() + ":  ");
  setAccessibleDescription(text_);
  setToolTip(plainToolTip((gpu.title() + '\n' + phrases::gpuState(gpu)).trimmed()));
  // It only grows, so that the status bar keeps still.
  const int needed = kSeconds + fontMetrics().horizontalAdvance(text_) + 3 * kGrid;
  if (needed > width()) setFixedWidth(needed);
  update();
}

void MonitorStrip::paintEvent(QPaintEvent* /*event*/) {
  if (text_.isEmpty()) return;
  QPainter painter(this);
  const int floor = height() - 3;
  painter.fillRect(0, floor - 1, kSeconds, 1, colour(Colour::Separator));
  paintSeries(painter, busy_, {QRectF(0, 3, kSeconds, floor - 3)});
  painter.setPen(colour(alarmed_ ? Colour::Warning : Colour::Muted));
  painter.drawText(rect().adjusted(0, 0, -kGrid, 0), Qt::AlignRight | Qt::AlignVCenter, text_);
}

}  // namespace kernelpad::ui
