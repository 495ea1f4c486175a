#include "ui/pages/monitor/gpu_details.h"

#include <QDateTime>

#include "core/base/units.h"
#include "core/report/reading_text.h"

namespace kernelpad::ui {
namespace {

Cell memoryCell(const std::optional<qint64>& bytes) {
  if (!bytes) return {"Unavailable", Colour::Muted, {}, "The driver does not say"};
  return {.text = units::bytes(*bytes), .order = static_cast<double>(*bytes)};
}

Row processRow(const GpuProcess& process) {
  QStringList kinds;
  if (process.compute) kinds << "Compute";
  if (process.graphics) kinds << "Graphics";
  return {{.text = QString::number(process.pid),
           .colour = Colour::Muted,
           .order = static_cast<double>(process.pid)},
          process.name.isEmpty()
              ? Cell{"Not visible", Colour::Muted, {}, "It is outside this container, or has ended"}
              : Cell{process.name, Colour::Text, {}, process.name + '\n' + kinds.join(" and ")},
          memoryCell(process.memoryBytes),
          process.smPercent
              ? Cell{.text = phrases::metricValue(Metric::Utilisation, *process.smPercent),
                     .order = process.smPercent}
              : absentCell("The driver does not say")};
}

QList<Row> errorRows(const GpuHistory& gpu) {
  QList<Row> rows;
  for (const Metric metric : {Metric::EccCorrected, Metric::EccUncorrected}) {
    const Reading count = gpu.latest().reading(metric);
    rows.append({{infoOf(metric).label, Colour::Text, {}, "Since the driver was loaded"},
                 {phrases::reading(gpu.latest(), metric),
                  count.value > 0 ? Colour::Warning : Colour::Muted,
                  {},
                  phrases::absence(count.absence)}});
  }
  constexpr qsizetype kMostRows = 8;
  for (auto event = gpu.events().rbegin(); event != gpu.events().rend() && rows.size() < kMostRows;
       ++event) {
    if (event->kind != GpuEvent::Kind::Xid) continue;
    rows.append(
        {{phrases::xid(event->text.toLongLong()), Colour::Bad},
         {QDateTime::fromMSecsSinceEpoch(event->span.end).toString("hh:mm:ss"), Colour::Muted}});
  }
  return rows;
}

}  // namespace

GpuDetails::GpuDetails() {
  noProcesses_->setAlignment(Qt::AlignCenter);
  processes_->makeSortable(2, Qt::DescendingOrder);
  QVBoxLayout* layout = addColumn(*this, {kGrid / 2, 0, kGrid / 2, kGrid}, kGrid);
  layout->addWidget(processes_, 1);
  layout->addWidget(noProcesses_, 1);
  addWidgets(*layout, {instances_, errors_});
}

void GpuDetails::presentProcesses(const GpuSample& gpu, bool recorded) {
  QList<Row> rows;
  for (const GpuProcess& process : gpu.processes.value_or(QList<GpuProcess>()))
    rows.append(processRow(process));
  processes_->setContents({{"PID", Column::Number},
                           {"Process", Column::Stretch},
                           {"Memory", Column::Number},
                           {"Busy", Column::Number}},
                          rows);
  processes_->setHidden(rows.isEmpty());
  QString why =
      gpu.processes
          ? "No process is using this GPU."
          : "Processes: " + phrases::absence(gpu.whyNoProcesses).toLower().replace("gpu", "GPU") +
                '.';
  if (gpu.processes && gpu.reading(Metric::MemoryUsed).value > 64 << 20)
    why = "The driver lists no process. In a container it may hide them.";
  if (!gpu.processes && gpu.whyNoProcesses == Absence::NotRead) why = "Reading the processes…";
  if (recorded) why = "A recording has no processes.";
  setFixedWidth((recorded ? 30 : 41) * kGrid);
  noProcesses_->present(rows.isEmpty() ? why : QString());
}

void GpuDetails::present(const GpuHistory& gpu, bool recorded) {
  presentProcesses(gpu.latest(), recorded);
  QList<Row> rows;
  for (const MigInstance& instance : gpu.latest().instances.value_or(QList<MigInstance>())) {
    rows.append({{.text = instance.name.section("MIG ", -1),
                  .toolTip = instance.name + '\n' + instance.uuid},
                 memoryCell(instance.usedBytes),
                 memoryCell(instance.totalBytes)});
  }
  instances_->setContents(
      {{"MIG instance", Column::Stretch}, {"Used", Column::Number}, {"Total", Column::Number}},
      rows);
  instances_->setHidden(rows.isEmpty());
  errors_->setContents({{"Errors", Column::Stretch}, {{}, Column::Number}}, errorRows(gpu));
}

}  // namespace kernelpad::ui
