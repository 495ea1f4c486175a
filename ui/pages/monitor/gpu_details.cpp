#include "ui/pages/monitor/gpu_details.h"

#include <QDateTime>

#include "core/base/units.h"
#include "core/report/process_text.h"
#include "core/report/reading_text.h"

namespace kernelpad::ui {
namespace {

Cell memoryCell(const std::optional<qint64>& bytes) {
  if (!bytes) return {"Unavailable", Colour::Muted, {}, "The driver does not say"};
  return {.text = units::bytes(*bytes), .order = static_cast<double>(*bytes)};
}

QString energyText(const Bucket& sum) {
  if (sum.poweredMilliseconds == 0)
    return "The energy is not known: it takes two readings of power.";
  QString text =
      "Energy: " + units::rate(sum.joules, "J") + ", or " + units::rate(sum.joules / 3600, "Wh");
  if (leavesGap(sum.span.length() - sum.poweredMilliseconds, sum.intervalMilliseconds))
    text += ", in the " + phrases::age(sum.poweredMilliseconds / 1000) + " that have readings";
  return text + '.';
}

/// A label breaks only at spaces and the like, and a long path would run out of the panel.
QString breakable(const QString& text) {
  constexpr qsizetype kLongestWord = 28;
  QString broken;
  qsizetype run = 0;
  for (const QChar character : text) {
    run = character.isSpace() || character == '/' ? 0 : run + 1;
    if (run > kLongestWord && !character.isLowSurrogate()) {
      broken += '\n';
      run = 0;
    }
    broken += character;
  }
  return broken;
}

void layOutPart(QWidget& part, PlainLabel* title, QAction* clear, const QList<QWidget*>& body) {
  QVBoxLayout* column = addColumn(part, {kGrid / 2, 0, 0, 0}, kGrid / 2);
  auto* head = new QHBoxLayout;
  head->addWidget(title, 1);
  addButton(*head, clear)->setToolButtonStyle(Qt::ToolButtonIconOnly);
  column->addLayout(head);
  addWidgets(*column, body);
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

GpuDetails::GpuDetails(QAction* clearSpan, QAction* clearProcess) : Scroller(Qt::NoFocus) {
  setFixedWidth(38 * kGrid);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  layOutPart(*spanPart_, spanTitle_, clearSpan, {energy_, spanFigures_});
  layOutPart(*processPart_, processTitle_, clearProcess, {processFacts_, command_});
  hint_->setText("Hold Shift and drag over the charts for a span's means, peaks and energy.");
  hint_->setContentsMargins(kGrid / 2, 0, 0, 0);
  setWidget(surface());
  QVBoxLayout* layout = addColumn(*widget(), {kGrid / 2, kGrid / 2, kGrid / 2, kGrid}, 2 * kGrid);
  addWidgets(*layout, {spanPart_, processPart_, instances_, errors_, hint_});
  layout->addStretch(1);
}

void GpuDetails::presentSpan(const GpuHistory& gpu, TimeSpan span) {
  const std::optional<Bucket> sum = gpu.summaryOf(span);
  if (sum) span = sum->span;
  const auto clock = [](qint64 time) {
    return QDateTime::fromMSecsSinceEpoch(time).toString("hh:mm:ss");
  };
  spanTitle_->setText(
      QString("%1 to %2 (%3)")
          .arg(clock(span.start), clock(span.end), phrases::age((span.length() + 500) / 1000)));
  energy_->setText(sum ? energyText(*sum) : "There are no readings in this span.");
  using enum Metric;
  QList<Row> rows;
  for (const auto& [metric, name] : {std::pair{Utilisation, "Busy"},
                                     {MemoryUsed, "Memory"},
                                     {Power, "Power"},
                                     {Temperature, "Temp."},
                                     {SmClock, "SM clock"},
                                     {SmActivity, "SM activity"},
                                     {TensorActivity, "Tensor"},
                                     {DramActivity, "DRAM"},
                                     {PcieToGpu, "PCIe in"},
                                     {PcieToHost, "PCIe out"},
                                     {NvlinkReceived, "NVLink in"},
                                     {NvlinkSent, "NVLink out"}}) {
    if (!sum || (*sum)[metric].count == 0) continue;
    rows.append({{name},
                 {phrases::metricValue(metric, (*sum)[metric].mean)},
                 {phrases::metricValue(metric, (*sum)[metric].high)}});
  }
  spanFigures_->setContents(
      {{{}, Column::Stretch}, {"Mean", Column::Number}, {"Peak", Column::Number}}, rows);
  spanFigures_->setHidden(rows.isEmpty());
}

void GpuDetails::presentProcess(const ProcessHistory::Track& track, const GpuSample& gpu) {
  const GpuProcess& process = track.latest;
  processTitle_->setText(phrases::processTitle(process) +
                         (track.ended ? " has left this GPU" : ""));
  command_->setText(process.facts ? breakable(phrases::command(process))
                                  : phrases::kWhyNotVisible + QString('.'));
  const ProcessFacts facts = process.facts.value_or(ProcessFacts());
  QString instance;
  int number = 0;
  for (const MigInstance& each : gpu.instances.value_or(QList<MigInstance>())) {
    if (!each.uuid.isEmpty() && each.uuid == process.instance)
      instance = QString::number(number) + ", " + each.name.section("MIG ", -1);
    ++number;
  }
  const char* kinds = process.compute ? "compute and graphics" : "graphics";
  QStringList lines;
  for (const auto& [name, value] : {std::pair<QString, QString>{"User: ", facts.user},
                                    {"Folder: ", facts.folder},
                                    {"Started by: ", facts.ancestors.join(", from ")},
                                    {"Runs in: ", phrases::jobAndContainer(process)},
                                    {"Instance: ", instance},
                                    {"CUDA_VISIBLE_DEVICES: ", facts.visibleDevices},
                                    {"Uses the GPU for: ", process.graphics ? kinds : ""}}) {
    if (!value.isEmpty()) lines << name + breakable(value);
  }
  processFacts_->present(lines.join('\n'));
}

void GpuDetails::presentInstances(const GpuSample& gpu) {
  QList<Row> rows;
  for (const MigInstance& instance : gpu.instances.value_or(QList<MigInstance>())) {
    rows.append({{.text = QString::number(rows.size()) + ": " + instance.name.section("MIG ", -1),
                  .toolTip = instance.name + '\n' + instance.uuid},
                 memoryCell(instance.usedBytes),
                 memoryCell(instance.totalBytes)});
  }
  instances_->setContents(
      {{"MIG instance", Column::Stretch}, {"Used", Column::Number}, {"Total", Column::Number}},
      rows);
  instances_->setHidden(rows.isEmpty());
}

void GpuDetails::present(const GpuHistory& gpu, const std::optional<TimeSpan>& span,
                         const ProcessHistory::Track* process) {
  if (span) presentSpan(gpu, *span);
  spanPart_->setVisible(span.has_value());
  hint_->setHidden(span.has_value());
  if (process != nullptr) presentProcess(*process, gpu.latest());
  processPart_->setVisible(process != nullptr);
  presentInstances(gpu.latest());
  errors_->setContents({{"Errors", Column::Stretch}, {{}, Column::Number}}, errorRows(gpu));
}

}  // namespace kernelpad::ui
