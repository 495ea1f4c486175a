#include "core/report/process_text.h"

#include <QMap>

#include "core/base/units.h"
#include "core/report/reading_text.h"

namespace kernelpad::phrases {
namespace {

QString whose(const GpuProcess& process) {
  return processTitle(process) + (process.facts ? " of " + process.facts->user : QString());
}

Notice noticeOf(const Alert& alert) {
  const QString gpu = gpuNumber(alert.gpu);
  switch (alert.kind) {
    case Alert::Kind::GpuFree:
      return {"A GPU is free", gpu + " (" + alert.gpu.name + ") has no more work."};
    case Alert::Kind::ProcessEnded:
      return {"A process has ended", whose(*alert.process) + " no longer uses " + gpu + '.'};
    case Alert::Kind::ProcessIdle:
      return {"A process is idle",
              QString("%1 holds %2 on %3, and has run no kernel for %4.")
                  .arg(whose(*alert.process), units::bytes(alert.process->memoryBytes.value_or(0)),
                       gpu, age(AlertWatch::kIdleAfter / 1000))};
    case Alert::Kind::MemoryFull:
      return {"GPU memory is nearly full", gpu + " has " + reading(alert.gpu, Metric::MemoryFree) +
                                               " left of " +
                                               reading(alert.gpu, Metric::MemoryTotal) + '.'};
    case Alert::Kind::Throttled:
      return {"A GPU is throttled",
              gpu + " is slowed by " + throttles(alert.gpu.throttling()).join(" and ") + '.'};
    default:
      return {"A GPU has reported an error", gpu + " reported " + xid(alert.xid) + '.'};
  }
}

}  // namespace

QString age(qint64 seconds) {
  const qint64 minutes = seconds / 60;
  if (minutes == 0) return QString("%1 s").arg(seconds);
  if (minutes < 60) return QString("%1 min").arg(minutes);
  if (minutes < qint64{24} * 60)
    return QString("%1 h %2 min").arg(minutes / 60).arg(minutes % 60, 2, 10, QChar('0'));
  return QString("%1 d %2 h").arg(minutes / 60 / 24).arg(minutes / 60 % 24);
}

QString gpuNumber(const GpuSample& gpu) {
  return "GPU " + QString::number(gpu.index) + (gpu.machine.isEmpty() ? "" : " on " + gpu.machine);
}

QString processTitle(const GpuProcess& process) {
  const QString id = QString::number(process.pid);
  return process.name.isEmpty() ? "Process " + id : process.name + " (" + id + ')';
}

QString command(const GpuProcess& process) {
  return process.facts && !process.facts->commandLine.isEmpty() ? process.facts->commandLine
                                                                : process.name;
}

QString jobAndContainer(const GpuProcess& process) {
  if (!process.facts || process.facts->slurmJob.isEmpty())
    return process.facts ? process.facts->container : QString();
  const QString job = "job " + process.facts->slurmJob;
  return process.facts->container.isEmpty() ? job : job + ", " + process.facts->container;
}

QString users(const GpuSample& gpu) {
  // Absent once the memory of any of the user's processes is not known.
  QMap<QString, std::optional<qint64>> held;
  for (const GpuProcess& process : gpu.processes.value_or(QList<GpuProcess>())) {
    const QString user = process.facts ? process.facts->user : "(not visible)";
    const std::optional<qint64> before = held.value(user, 0);
    held[user] = before && process.memoryBytes && *process.memoryBytes < INT64_MAX - *before
                     ? std::optional(*before + *process.memoryBytes)
                     : std::nullopt;
  }
  QStringList names = held.keys();
  std::ranges::stable_sort(names, std::greater(), [&](const QString& user) { return held[user]; });
  for (QString& user : names) {
    if (const std::optional<qint64> bytes = held[user]) user += ' ' + units::bytes(*bytes);
  }
  return names.join(", ");
}

QString hostLoad(const HostLoad& host) {
  QStringList parts;
  if (host.cpuPercent) parts << "CPU " + metricValue(Metric::Utilisation, *host.cpuPercent);
  if (host.usedBytes && host.totalBytes)
    parts << "memory " + units::bytes(*host.usedBytes) + " / " + units::bytes(*host.totalBytes);
  return parts.join(", ");
}

QList<Notice> notices(const QList<Alert>& alerts) {
  constexpr qsizetype kMostLines = 3;
  QMap<Alert::Kind, QList<Alert>> byKind;
  for (const Alert& alert : alerts) byKind[alert.kind].append(alert);
  QList<Notice> all;
  for (const QList<Alert>& alike : std::as_const(byKind)) {
    QStringList lines;
    for (const Alert& alert : alike.mid(0, kMostLines)) lines << noticeOf(alert).body;
    if (alike.size() > kMostLines)
      lines << "And " + units::count(alike.size() - kMostLines) + " more.";
    all.append({noticeOf(alike.first()).title, lines.join('\n')});
  }
  return all;
}

}  // namespace kernelpad::phrases
