#include "ui/pages/monitor/overview_table.h"

#include "core/ipc/link.h"
#include "core/report/reading_text.h"

namespace kernelpad::ui {
namespace {

Cell readingCell(const GpuSample& gpu, Metric metric, std::optional<Metric> whole = std::nullopt) {
  const Reading reading = gpu.reading(metric);
  if (!reading.value) return absentCell(phrases::absence(reading.absence));
  return {whole ? phrases::readingOutOf(gpu, metric, *whole) : phrases::reading(gpu, metric)};
}

QString asCudaSeesIt(const GpuSample& gpu, const QList<DeviceInfo>& devices) {
  if (devices.isEmpty() || gpu.uuid.isEmpty()) return {};
  const Link* link = Link::named(gpu.machine);
  if (!gpu.machine.isEmpty() && (link == nullptr || link->state() != Link::State::Connected))
    return "Its machine is not connected";
  const auto device = std::ranges::find_if(devices, [&](const DeviceInfo& each) {
    return each.machine == gpu.machine && holdsUuid(gpu, each.uuid);
  });
  if (device == devices.end()) return "Hidden from CUDA";
  return device->id == QString::number(gpu.index) ? QString() : "CUDA's device " + device->id;
}

}  // namespace

void OverviewTable::present(const History& history, const QList<DeviceInfo>& devices) {
  QList<Row> rows;
  for (const GpuHistory& each : history.gpus()) {
    const GpuSample& gpu = each.latest();
    const std::optional<qint64> xid = each.recentXid();
    QStringList remarks{xid ? phrases::xid(*xid) : QString(), phrases::gpuState(gpu),
                        asCudaSeesIt(gpu, devices)};
    remarks.removeAll(QString());
    const bool trouble = xid || gpu.throttling() != 0 ||
                         gpu.reading(Metric::EccUncorrected).value > 0 ||
                         (!gpu.failure.isEmpty() && !gpu.hasReadings());
    const std::optional<double> busy = gpu.reading(Metric::Utilisation).value;
    const QString title = fontMetrics().elidedText(
        gpu.title(), gpu.machine.isEmpty() ? Qt::ElideRight : Qt::ElideMiddle, 32 * kGrid);
    rows.append({{QString::number(gpu.index), Colour::Muted},
                 {.text = title, .toolTip = gpu.title() + '\n' + gpu.uuid},
                 {.colour = Colour::Accent,
                  .bar = busy ? std::optional(std::min(*busy / 100, 1.0)) : std::nullopt},
                 readingCell(gpu, Metric::Utilisation),
                 readingCell(gpu, Metric::MemoryUsed, Metric::MemoryTotal),
                 readingCell(gpu, Metric::Temperature),
                 readingCell(gpu, Metric::Power, Metric::PowerLimit),
                 readingCell(gpu, Metric::SmClock),
                 {remarks.join(". "), trouble ? Colour::Warning : Colour::Muted,
                  trouble ? "warning" : ""}});
  }
  // Widths that followed the readings would shift every second.
  setContents({{"GPU", Column::Number},
               {"Name"},
               {{}, Column::Text, 11 * kGrid},
               {"Busy", Column::Number, 8 * kGrid},
               {"Memory", Column::Number, 20 * kGrid},
               {"Temp.", Column::Number, 8 * kGrid},
               {"Power", Column::Number, 16 * kGrid},
               {"SM clock", Column::Number, 12 * kGrid},
               {"State", Column::Stretch}},
              rows);
}

}  // namespace kernelpad::ui
