#include <QDateTime>
#include <QSet>

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/ipc/link.h"
#include "core/jobs/await.h"
#include "core/report/hardware_json.h"
#include "core/report/process_text.h"
#include "core/report/reading_text.h"
#include "core/storage/recording.h"

namespace kernelpad::cli {
namespace {

QStringList processCells(const GpuSample& gpu, const GpuProcess& process) {
  const QString dash = "–";
  const auto percent = [&](const std::optional<double>& value) {
    return value ? phrases::metricValue(Metric::Utilisation, *value) : dash;
  };
  const auto bytes = [&](const std::optional<qint64>& count) {
    return count ? units::bytes(*count) : dash;
  };
  return {QString::number(gpu.index),
          QString::number(process.pid),
          process.facts ? process.facts->user : dash,
          bytes(process.memoryBytes),
          percent(process.smPercent),
          percent(process.cpuPercent),
          bytes(process.hostMemoryBytes),
          process.ageSeconds ? phrases::age(*process.ageSeconds) : dash};
}

/// False if there are none.
bool printProcesses(const MachineSample& sample) {
  const int width = terminalWidth().value_or(INT_MAX);
  // In a narrow terminal the command is worth more than the last two columns.
  const auto aligned = [columns = width < 120 ? 6 : 8](const QStringList& cells) {
    constexpr int kWidths[] = {5, 7, 9, 11, 6, 6, 12, 11};
    QString line;
    for (qsizetype at = 0; at < columns; ++at) line += ' ' + cells[at].rightJustified(kWidths[at]);
    return line + "  ";
  };
  QStringList lines;
  for (const GpuSample& gpu : sample.gpus) {
    for (const GpuProcess& process : gpu.processes.value_or(QList<GpuProcess>())) {
      const QString place = phrases::jobAndContainer(process);
      lines << aligned(processCells(gpu, process)) + (place.isEmpty() ? "" : '[' + place + "] ") +
                   (process.facts ? phrases::command(process) : "(not visible from here)");
      if (lines.last().size() > width) lines.last() = lines.last().left(width - 1) + u'…';
    }
  }
  if (lines.isEmpty()) return false;
  printLine(
      toned(aligned({"GPU", "PID", "User", "GPU memory", "Busy", "CPU", "Host memory", "Age"}) +
                "Command",
            Tone::Strong));
  printLine(lines.join('\n') + '\n');
  return true;
}

class SamplePrinter {
 public:
  void print(const MachineSample& sample) {
    if (sample.problem) printProblem(*sample.problem);
    if (!std::exchange(introduced_, true)) {
      for (const GpuSample& gpu : sample.gpus)
        printLine(QString("GPU %1: %2 %3").arg(QString::number(gpu.index), gpu.name, gpu.uuid));
    }
    if (!headed_) {
      printLine(toned(
          aligned({"Time", "GPU", "Busy", "Memory", "Temp.", "Power", "SM clock", "Mem. clock"}),
          Tone::Strong));
    }
    const QString time = QDateTime::fromMSecsSinceEpoch(sample.time).time().toString(Qt::ISODate);
    for (const GpuSample& gpu : sample.gpus) {
      QStringList remarks{phrases::gpuState(gpu)};
      for (const qint64 xid : gpu.xids) remarks.append(phrases::xid(xid));
      remarks += newAbsences(gpu);
      remarks.removeAll(QString());
      printLine(
          aligned({time, QString::number(gpu.index), phrases::reading(gpu, Metric::Utilisation),
                   phrases::readingOutOf(gpu, Metric::MemoryUsed, Metric::MemoryTotal),
                   phrases::reading(gpu, Metric::Temperature),
                   phrases::readingOutOf(gpu, Metric::Power, Metric::PowerLimit),
                   phrases::reading(gpu, Metric::SmClock),
                   phrases::reading(gpu, Metric::MemoryClock)}) +
          (remarks.isEmpty() ? "" : "  " + remarks.join(". ")));
    }
    headed_ = !printProcesses(sample);
  }

 private:
  static QString aligned(const QStringList& cells) {
    constexpr int kWidths[] = {8, 5, 7, 21, 8, 16, 10, 12};
    QString line;
    for (qsizetype at = 0; at < cells.size(); ++at) line += cells[at].rightJustified(kWidths[at]);
    return line;
  }

  /// Each dash is explained the first time.
  QStringList newAbsences(const GpuSample& gpu) {
    QStringList sentences;
    const auto explain = [&](const char* name, Absence why) {
      const QString sentence = name + (": " + phrases::absence(why));
      if (!explained_.contains({gpu.index, sentence})) sentences.append(sentence);
      explained_.insert({gpu.index, sentence});
    };
    for (const auto& [metric, name] : {std::pair{Metric::Utilisation, "Busy"},
                                       {Metric::MemoryUsed, "Memory"},
                                       {Metric::Temperature, "Temperature"},
                                       {Metric::Power, "Power"},
                                       {Metric::SmClock, "SM clock"},
                                       {Metric::MemoryClock, "Memory clock"}}) {
      const Reading reading = gpu.reading(metric);
      if (!reading.value && gpu.hasReadings()) explain(name, reading.absence);
    }
    if (gpu.whyNoProcesses > Absence::NotRead && gpu.hasReadings())
      explain("Processes", gpu.whyNoProcesses);
    return sentences;
  }

  bool introduced_ = false;
  /// The last headings were those of the GPUs.
  bool headed_ = false;
  QSet<std::pair<int, QString>> explained_;
};

/// Events go on meanwhile, or a link would seem dead to its far end.
void waitUntil(std::chrono::steady_clock::time_point due) {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(due - std::chrono::steady_clock::now());
  if (left.count() > 0)
    await<bool>([&](const auto& done) {
      QTimer::singleShot(left, Qt::PreciseTimer, [done] { done(true); });
    });
}

}  // namespace

Result<int> monitorCommand(const MonitorOptions& options, const CommonOptions& common) {
  // NVML's activity of processes covers two seconds, and takes longer to ask for than all the rest.
  const qint64 samplesPerList =
      common.asJson ? 1 : std::max<qint64>(1, 2000 / options.intervalMilliseconds);
  MonitorClient monitor;
  monitor.moveTo(common.machine());
  Link::wake(common.machine());
  const Link* link = Link::named(common.machine());
  SamplePrinter printer;
  std::unique_ptr<RecordingWriter> recording;
  auto due = std::chrono::steady_clock::now();
  for (qint64 taken = 0; !outputFailed() && (options.count == 0 || taken < options.count);
       ++taken) {
    waitUntil(due);
    MachineSample sample = awaitSample(
        monitor, {.detail = common.asJson || !options.csvPath.isEmpty(),
                  .processes = !options.withoutProcesses && taken % samplesPerList == 0});
    sample.intervalMilliseconds = options.intervalMilliseconds;
    // After a hold-up, such as the start, the missed samples are not made up for.
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::milliseconds interval(options.intervalMilliseconds);
    due = (taken == 0 || now - due > interval ? now : due) + interval;
    if (sample.problem && (taken == 0 || (link != nullptr && link->problem())))
      return tl::unexpected(*sample.problem);
    if (taken == 0 && !options.csvPath.isEmpty()) {
      auto created = RecordingWriter::create(options.csvPath, Blocking::Allowed);
      KERNELPAD_TRY(created);
      recording = std::move(*created);
    }
    if (recording) KERNELPAD_TRY(recording->add(sample));
    if (common.asJson) {
      printJson(json::sample(sample), QJsonDocument::Compact);
    } else {
      printer.print(sample);
    }
  }
  return 0;
}

}  // namespace kernelpad::cli
