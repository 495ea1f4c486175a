#include "ui/pages/monitor/overview_table.h"

#include <QHeaderView>

#include "core/ipc/link.h"
#include "core/report/process_text.h"
#include "core/report/reading_text.h"

namespace kernelpad::ui {
namespace {

Cell readingCell(const GpuSample& gpu, Metric metric, std::optional<Metric> whole = std::nullopt) {
  const Reading reading = gpu.reading(metric);
  if (!reading.value) return absentCell(phrases::absence(reading.absence));
  return {whole ? phrases::readingOutOf(gpu, metric, *whole) : phrases::reading(gpu, metric)};
}

/// Empty for a GPU that can be reached.
QString whyOutOfReach(const GpuSample& gpu) {
  const Link* link = Link::named(gpu.machine);
  if (gpu.machine.isEmpty() || (link != nullptr && link->state() == Link::State::Connected))
    return {};
  return link != nullptr && link->loginWasRefused()
             ? "Its machine is not connected: the login was refused"
             : "Its machine is not connected";
}

QString asCudaSeesIt(const GpuSample& gpu, const QList<DeviceInfo>& devices) {
  if (devices.isEmpty() || gpu.uuid.isEmpty()) return {};
  const auto device = std::ranges::find_if(devices, [&](const DeviceInfo& each) {
    return each.machine == gpu.machine && holdsUuid(gpu, each.uuid);
  });
  if (device == devices.end()) return "Hidden from CUDA";
  return device->id == QString::number(gpu.index) ? QString() : "CUDA's device " + device->id;
}

}  // namespace

Row OverviewTable::rowOf(const GpuHistory& history, const QList<DeviceInfo>& devices) const {
  const GpuSample& gpu = history.latest();
  const std::optional<qint64> xid = history.recentXid();
  const bool trouble = xid || gpu.throttling() != 0 ||
                       gpu.reading(Metric::EccUncorrected).value > 0 ||
                       (!gpu.failure.isEmpty() && !gpu.hasReadings());
  QStringList remarks{xid ? phrases::xid(*xid) : QString(), phrases::gpuState(gpu),
                      phrases::users(gpu), asCudaSeesIt(gpu, devices)};
  // A recording has no devices, and its machines are not those of today.
  if (const QString why = whyOutOfReach(gpu);
      !why.isEmpty() && (!devices.isEmpty() || form_ == Form::Compact))
    remarks = {why, remarks.first()};
  remarks.removeAll(QString());
  const Cell state{remarks.join(". "), trouble ? Colour::Warning : Colour::Muted,
                   trouble ? "warning" : ""};
  const std::optional<double> busy = gpu.reading(Metric::Utilisation).value;
  const Row readings{{.colour = Colour::Accent,
                      .bar = busy ? std::optional(std::min(*busy / 100, 1.0)) : std::nullopt},
                     readingCell(gpu, Metric::Utilisation),
                     readingCell(gpu, Metric::MemoryUsed, Metric::MemoryTotal),
                     readingCell(gpu, Metric::Temperature)};
  const QString whole = gpu.title() + '\n' + gpu.uuid;
  const auto elided = [&](const QString& text, int width) {
    return fontMetrics().elidedText(text, gpu.machine.isEmpty() ? Qt::ElideRight : Qt::ElideMiddle,
                                    width * kGrid);
  };
  if (form_ == Form::Compact) {
    const QString number = (QString::number(gpu.index) + ' ' + gpu.machine).trimmed();
    return Row{{elided(number, 10), Colour::Muted, {}, whole}} + readings + Row{state};
  }
  return Row{{QString::number(gpu.index), Colour::Muted},
             {.text = elided(gpu.title(), 32), .toolTip = whole}} +
         readings +
         Row{readingCell(gpu, Metric::Power, Metric::PowerLimit), readingCell(gpu, Metric::SmClock),
             state};
}

void OverviewTable::present(const History& history, const QList<DeviceInfo>& devices) {
  QList<Row> rows;
  for (const GpuHistory& gpu : history.gpus()) rows.append(rowOf(gpu, devices));
  const bool full = form_ == Form::Full;
  // Widths that followed the readings would shift every second.
  QList<Column> columns{{"GPU", Column::Number},
                        {{}, Column::Text, (full ? 11 : 7) * kGrid},
                        {"Busy", Column::Number, 7 * kGrid},
                        {"Memory", Column::Number, 19 * kGrid},
                        {"Temp.", Column::Number, 8 * kGrid}};
  if (full) {
    columns.insert(1, {"Name"});
    columns += {{"Power", Column::Number, 16 * kGrid, 115 * kGrid},
                {"SM clock", Column::Number, 12 * kGrid, 130 * kGrid}};
  }
  setContents(columns << Column{"State and users", Column::Stretch}, rows);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  // The charts and the processes need the rest of a small screen.
  const qsizetype most = full ? std::max(4, window()->height() / (11 * kGrid)) : 16;
  // Half a row shows that there are more.
  const qsizetype halves = rows.size() > most ? 2 * most - 1 : 2 * rows.size();
  setFixedHeight(horizontalHeader()->sizeHint().height() +
                 static_cast<int>(halves) * verticalHeader()->defaultSectionSize() / 2);
}

}  // namespace kernelpad::ui
