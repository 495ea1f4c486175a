#include "core/storage/recording.h"

#include <QDateTime>

#include <cmath>

#include "core/base/csv.h"

namespace kernelpad {
namespace {

constexpr const char* kFormat = "1";
constexpr qint64 kMostLinesAboveHeadings = 20;
constexpr qsizetype kMostGpus = 64;

QStringList headings() {
  QStringList names{"format", "time", "interval_ms", "gpu", "uuid", "name", "shares_host_memory"};
  for (const MetricInfo& info : metrics()) names.append(info.key);
  return names << "xids" << "run" << "missing" << "machine";
}

QStringList cellsOf(const MachineSample& sample, const GpuSample& gpu) {
  QStringList cells{
      kFormat,
      QDateTime::fromMSecsSinceEpoch(sample.time, Qt::UTC).toString(Qt::ISODateWithMs),
      QString::number(sample.intervalMilliseconds),
      QString::number(gpu.index),
      csv::guarded(gpu.uuid),
      csv::guarded(gpu.name),
      gpu.sharesHostMemory ? "1" : "0"};
  QStringList missing;
  for (const MetricInfo& info : metrics()) {
    const Reading reading = gpu.reading(info.metric);
    cells.append(reading.value ? QString::number(std::round(*reading.value * 100) / 100, 'f',
                                                 QLocale::FloatingPointShortest)
                               : QString());
    if (!reading.value && reading.absence != Absence::NotRead)
      missing.append(QString(info.key) + '=' + keyOf(reading.absence));
  }
  QStringList xids;
  for (const qint64 xid : gpu.xids) xids.append(QString::number(xid));
  return cells << xids.join(' ') << csv::guarded(gpu.run) << missing.join(' ')
               << csv::guarded(gpu.machine);
}

/// Reads the lines below one line of headings. An error is a clause.
class RowReader {
 public:
  /// Absent if the line is not a recording's headings.
  static std::optional<RowReader> below(const QString& line) {
    // A spreadsheet saves with its region's separator.
    for (const QChar separator : QStringView(u",;\t|")) {
      RowReader rows;
      rows.separator_ = separator;
      for (const QString& heading : csv::split(line, separator).value_or(QStringList()))
        rows.columns_.insert(heading.trimmed().toLower(), rows.width_++);
      if (std::ranges::all_of(QStringList{"format", "time", "interval_ms", "gpu"},
                              [&](const QString& name) { return rows.columns_.contains(name); }))
        return rows;
    }
    return std::nullopt;
  }

  /// A row of empty cells has no GPU.
  tl::expected<MachineSample, QString> read(const QString& line) {
    cells_ = csv::split(line, separator_).value_or(QStringList{line});
    if (cells_.join(QString()).trimmed().isEmpty()) return MachineSample();
    if (cells_.size() < width_ || !cells_.mid(width_).join(QString()).trimmed().isEmpty())
      return tl::unexpected(
          QString("it has %1 cells under %2 headings").arg(cells_.size()).arg(width_));
    const std::optional<double> format = number("format");
    if (!format) {
      return tl::unexpected(
          QString("format is \"%1\", so it is no line of readings; take out totals and "
                  "notes")
              .arg(cell("format").left(40)));
    }
    if (*format != 1) return wrong("format", "a format that this release reads");
    QDateTime time = QDateTime::fromString(cell("time"), Qt::ISODateWithMs);
    if (!time.isValid()) return wrong("time", "a time like 2030-01-31T12:00:00.000Z");
    if (time.timeSpec() == Qt::LocalTime) time.setTimeSpec(Qt::UTC);
    if (time.toMSecsSinceEpoch() < 0) return wrong("time", "a time since 1970");
    for (const char* name : {"interval_ms", "gpu"}) {
      if (const double value = number(name).value_or(-1); value < 0 || value > INT_MAX)
        return wrong(name, "a count");
    }
    GpuSample gpu{
        static_cast<int>(*number("gpu")), csv::unguarded(cell("uuid")),
        csv::unguarded(cell("name")),
        number("shares_host_memory") == 1 || cell("shares_host_memory").toLower() == "true"};
    KERNELPAD_TRY(readMetrics(gpu));
    for (const QString& xid : figures("xids").split(' ', Qt::SkipEmptyParts)) {
      // pandas writes 79.0 in a column that has empty cells too.
      const double value = csv::number(xid, separator_).value_or(NAN);
      if (std::abs(value) > INT_MAX || value != std::floor(value))
        return wrong("xids", "a list of numbers");
      gpu.xids.append(static_cast<qint64>(value));
    }
    gpu.run = label("run");
    gpu.machine = label("machine");
    return MachineSample{
        time.toMSecsSinceEpoch(), static_cast<qint64>(*number("interval_ms")), {gpu}};
  }

 private:
  QString cell(const QString& name) const {
    return cells_.value(columns_.value(name, -1)).trimmed();
  }

  /// pandas can write NaN for an empty cell. The other words for one could be somebody's name.
  QString label(const QString& name) const {
    return cell(name) == "NaN" ? QString() : csv::unguarded(cell(name));
  }

  /// Empty also where it has a word that pandas, R or a spreadsheet writes for an empty cell.
  QString figures(const QString& name) const {
    static const QStringList kNothing{"nan", "na", "n/a", "#n/a", "<na>", "null", "none"};
    const QString text = cell(name);
    return kNothing.contains(text, Qt::CaseInsensitive) ? QString() : text;
  }

  std::optional<double> number(const QString& name) const {
    const std::optional<double> value = csv::number(cell(name), separator_);
    return value && std::abs(*value) < 1e18 ? value : std::nullopt;
  }

  tl::unexpected<QString> wrong(const QString& name, const char* wanted) const {
    if (csv::isAmbiguous(cell(name), separator_)) {
      return tl::unexpected(
          QString("%1 is \"%2\", which may have three decimals or none; save the numbers with no "
                  "mark between their thousands, and with two decimals")
              .arg(name, cell(name)));
    }
    return tl::unexpected(
        QString("%1 is \"%2\", which is not %3").arg(name, cell(name).left(40), wanted));
  }

  tl::expected<void, QString> readMetrics(GpuSample& gpu) const {
    QHash<QString, QString> reasons;
    for (const QString& pair : cell("missing").split(' ', Qt::SkipEmptyParts))
      reasons.insert(pair.section('=', 0, 0), pair.section('=', 1));
    for (const MetricInfo& info : metrics()) {
      const std::optional<double> value = number(info.key);
      const bool mayBeNegative = info.metric == Metric::Temperature;
      if (value ? *value < 0 && !mayBeNegative : !figures(info.key).isEmpty())
        return wrong(info.key, "a reading");
      gpu.set(info.metric, value ? Reading(*value) : absenceOf(reasons.value(info.key)));
    }
    return {};
  }

  QChar separator_;
  QHash<QString, qsizetype> columns_;
  qsizetype width_ = 0;
  QStringList cells_;
};

/// The machine's name ends a line, so a line that is cut short there would tell of one more GPU.
bool hasPartOfAName(const GpuSample& gpu, const History& history) {
  bool part = false;
  for (const GpuHistory& known : history.gpus()) {
    const GpuSample& other = known.latest();
    if (other.index != gpu.index || other.uuid != gpu.uuid) continue;
    if (other.machine == gpu.machine) return false;
    part = part || other.machine.startsWith(gpu.machine);
  }
  return part;
}

}  // namespace

Result<std::unique_ptr<RecordingWriter>> RecordingWriter::create(const QString& path,
                                                                 Blocking blocking) {
  Result<OutputFile> file = OutputFile::create(path, blocking);
  KERNELPAD_TRY(file);
  KERNELPAD_TRY(file->write(csv::line(headings()).toUtf8()));
  return std::make_unique<RecordingWriter>(std::move(*file));
}

Result<void> RecordingWriter::add(MachineSample sample) {
  // A clock that is set back must not put the lines out of order.
  sample.time = lastTime_ = std::max(sample.time, lastTime_ + 1);
  QString lines;
  for (const GpuSample& gpu : sample.gpus) lines += csv::line(cellsOf(sample, gpu));
  KERNELPAD_TRY(file_.write(lines.toUtf8()));
  return lines.isEmpty() ? Result<void>() : file_.commit();
}

Result<History> readRecording(const QString& path) {
  QFile file;
  KERNELPAD_TRY(openToRead(file, path));
  csv::LineReader stream(file);
  std::optional<RowReader> rows;
  qint64 number = 1;
  // A title may stand above them, or Excel's "sep=,".
  for (; !rows && number <= kMostLinesAboveHeadings + 1; ++number)
    rows = RowReader::below(stream.next());
  if (!rows) {
    return usageProblem(path + " is not a recording of Kernelpad's.",
                        "One of its first lines must name the columns, among them format, time, "
                        "interval_ms and gpu.");
  }
  const auto tooMany = usageProblem(
      QString("%1: a recording may have %2 GPUs at most.").arg(path, QString::number(kMostGpus)));
  History history(kRecordingRetention);
  MachineSample moment;
  for (; !stream.atEnd(); ++number) {
    const auto refuse = [&](const QString& why) {
      return usageProblem(QString("%1, line %2: %3.").arg(path, QString::number(number), why));
    };
    const auto row = rows->read(stream.next());
    if (!row && stream.atEnd() && !moment.gpus.isEmpty() && row.error().startsWith("it has")) break;
    if (!row) return refuse(row.error());
    if (row->gpus.isEmpty()) continue;
    if (row->time < moment.time)
      return refuse("its time is before the last line's; sort the lines by time");
    if (row->time == moment.time) {
      moment.gpus += row->gpus;
    } else if (const MachineSample ended = std::exchange(moment, *row); !ended.gpus.isEmpty()) {
      history.add(ended);
    }
    if (stream.atEnd() && hasPartOfAName(moment.gpus.last(), history)) moment.gpus.removeLast();
    if (std::max(history.gpus().size(), moment.gpus.size()) > kMostGpus) return tooMany;
  }
  if (!moment.gpus.isEmpty()) history.add(moment);
  if (history.gpus().isEmpty()) return usageProblem(path + " holds no readings.");
  if (history.gpus().size() > kMostGpus) return tooMany;
  return history;
}

}  // namespace kernelpad
