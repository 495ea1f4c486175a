#include "core/engine/nvml/host_processes.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <QDir>
#include <QRandomGenerator>
#include <QSet>

#include <csignal>
#include <filesystem>

#include "core/base/descriptor.h"

namespace kernelpad {
namespace {

/// A mean over a longer time than this would not be of the present.
constexpr qint64 kLongestMeanMilliseconds = 70'000;
/// Ticks are hundredths of a second, so a shorter time would give a coarse share.
constexpr qint64 kShortestMeanMilliseconds = 200;

/// The start of a file of /proc, or nothing. Hundreds are read for a sample, so this skips QFile.
QByteArray procText(const QByteArray& path, qsizetype most = 4096, int folder = AT_FDCWD) {
  const Descriptor file(openat(folder, path.constData(), O_RDONLY | O_CLOEXEC));
  QByteArray text;
  std::array<char, 4096> piece;
  for (ssize_t count = 1; file.isOpen() && count > 0 && text.size() < most;) {
    count = read(file.number(), piece.data(), piece.size());
    text.append(piece.data(), std::max<ssize_t>(0, count));
  }
  return text;
}

QByteArray procFolder(qint64 pid) { return "/proc/" + QByteArray::number(pid) + '/'; }

QByteArray procLink(const std::filesystem::path& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored).c_str();
}

QString startOf(const ProcessStat& stat) {
  static const QString boot = procText("/proc/sys/kernel/random/boot_id").left(8);
  return boot + ':' + QString::number(stat.startTicks);
}

/// In a container NVML may give the host's process ids, and one may be that of an unrelated process
/// here. So a process is described only if it can be seen to use a GPU, or, for another user's,
/// where the ids are known to be the host's own.
bool isTheListedProcess(const QByteArray& folder) {
  static const bool hostsIds = procLink("/proc/self/ns/pid").endsWith("[4026531836]");
  std::error_code error;
  std::filesystem::directory_iterator link((folder + "fd").constData(), error);
  if (error) return hostsIds;
  for (; !error && link != end(link); link.increment(error)) {
    const QByteArray target = procLink(link->path());
    if (target.startsWith("/dev/nvidia") || target == "/dev/dxg") return true;
  }
  return procText(folder + "maps", 1 << 20).contains("/libcuda.so");
}

QStringList ancestorsFrom(qint64 pid) {
  constexpr qsizetype kMostAncestors = 4;
  QStringList names;
  while (pid > 1 && names.size() < kMostAncestors) {
    const std::optional<ProcessStat> stat = parseStat(procText(procFolder(pid) + "stat"));
    if (!stat) break;
    names.append(QString("%1 (%2)").arg(stat->name, QString::number(pid)));
    pid = stat->parent;
  }
  return names;
}

}  // namespace

HostLoad readHostMemory() {
  const QByteArray text = procText("/proc/meminfo");
  const std::optional<qint64> total = numberAfter(text, "MemTotal");
  const std::optional<qint64> available = numberAfter(text, "MemAvailable");
  if (!total || !available) return {};
  return {.usedBytes = 1024 * (*total - *available), .totalBytes = 1024 * *total};
}

HostLoad HostProcesses::readLoad() {
  // "cpu", and then user, nice, system, idle, iowait, irq, softirq and steal.
  const QByteArrayList ticks = procText("/proc/stat").left(256).simplified().split(' ');
  qint64 all = 0;
  for (qsizetype at = 1; at <= 8; ++at) all += ticks.value(at).toLongLong();
  const qint64 busy = all - ticks.value(4).toLongLong() - ticks.value(5).toLongLong();
  HostLoad load = readHostMemory();
  const qint64 span = sinceLoad_.isValid() ? sinceLoad_.elapsed() : kLongestMeanMilliseconds;
  if (span < kShortestMeanMilliseconds) return load;
  if (span < kLongestMeanMilliseconds && all > allTicks_) {
    load.cpuPercent = std::clamp(
        100.0 * static_cast<double>(busy - busyTicks_) / static_cast<double>(all - allTicks_), 0.0,
        100.0);
  }
  busyTicks_ = busy;
  allTicks_ = all;
  sinceLoad_.start();
  return load;
}

QString HostProcesses::userName(qint64 id) {
  if (!users_.contains(id)) {
    const passwd* entry = getpwuid(static_cast<uid_t>(id));
    users_[id] = entry != nullptr ? printableText(entry->pw_name) : QString::number(id);
  }
  return users_[id];
}

std::optional<ProcessFacts> HostProcesses::readFacts(qint64 pid, const ProcessStat& stat) {
  const QByteArray folder = procFolder(pid);
  const std::optional<qint64> user = numberAfter(procText(folder + "status"), "Uid");
  if (!user || !isTheListedProcess(folder)) return std::nullopt;
  const QByteArray groups = procText(folder + "cgroup");
  const QByteArray environment = procText(folder + "environ", 256 << 10);
  return ProcessFacts{.start = startOf(stat),
                      .user = userName(*user),
                      .own = *user == getuid(),
                      .commandLine = commandLineIn(
                          procText(folder + "cmdline", 4 * ProcessFacts::kLongestCommandLine + 4)),
                      .container = containerIn(groups, environment),
                      .slurmJob = slurmJobIn(groups, environment),
                      .folder = printableText(procLink((folder + "cwd").constData())),
                      .visibleDevices = variableIn(environment, "CUDA_VISIBLE_DEVICES"),
                      .ancestors = ancestorsFrom(stat.parent)};
}

void HostProcesses::update(qint64 pid, Watched& process, double uptimeSeconds) {
  static const auto ticksPerSecond = static_cast<double>(sysconf(_SC_CLK_TCK));
  const std::optional<ProcessStat> stat = parseStat(procText(procFolder(pid) + "stat", 1));
  // Taken beside the ticks, since reading the facts below can be slow.
  QElapsedTimer read;
  read.start();
  if (!stat || stat->startTicks != process.startTicks) process = {stat ? stat->startTicks : -1};
  if (!stat) return;
  GpuProcess& seen = process.seen;
  // One that is ending has let go of what shows who it is, and stays what it was.
  if (!stat->hasEnded() &&
      (process.factsDue.hasExpired() || (seen.facts && seen.name != stat->name))) {
    // A process may change its title or its folder. Hundreds must not fall due at once.
    process.factsDue.setRemainingTime(QRandomGenerator::global()->bounded(60'000, 120'000));
    if (const auto facts = readFacts(pid, *stat); facts && facts != seen.facts) {
      seen.facts = facts;
      seen.factsId = QRandomGenerator::global()->bounded(qint64{1}, qint64{1} << 62);
    }
    if (!seen.facts) process.factsDue.setRemainingTime(10'000);
  }
  if (!seen.facts) return;
  seen.name = stat->name;
  seen.stopped = stat->state == 'T' || stat->state == 't';
  seen.hostMemoryBytes = stat->residentPages * getpagesize();
  seen.ageSeconds = static_cast<qint64>(
      std::max(0.0, uptimeSeconds - static_cast<double>(stat->startTicks) / ticksPerSecond));
  const qint64 span =
      process.sinceCpu.isValid() ? process.sinceCpu.msecsTo(read) : kLongestMeanMilliseconds;
  if (span < kShortestMeanMilliseconds) return;
  const auto ticks = static_cast<double>(stat->cpuTicks - process.cpuTicks);
  seen.cpuPercent = span < kLongestMeanMilliseconds
                        ? std::optional(1e5 * ticks / ticksPerSecond / static_cast<double>(span))
                        : std::nullopt;
  process.cpuTicks = stat->cpuTicks;
  process.sinceCpu = read;
}

void HostProcesses::describe(QList<GpuSample>& gpus, const QList<qint64>& knownFacts) {
  const QSet<qint64> known(knownFacts.begin(), knownFacts.end());
  const double uptimeSeconds = procText("/proc/uptime").split(' ').first().toDouble();
  const HostLoad load = readLoad();
  std::unordered_map<qint64, Watched> before = std::exchange(watched_, {});
  for (GpuSample& gpu : gpus) {
    gpu.host = load;
    if (!gpu.processes) continue;
    for (GpuProcess& process : *gpu.processes) {
      // One that uses several GPUs is read once.
      const auto [entry, isNew] = watched_.try_emplace(process.pid, std::move(before[process.pid]));
      if (isNew) update(process.pid, entry->second, uptimeSeconds);
      const GpuProcess& seen = entry->second.seen;
      process.name = seen.name;
      process.cpuPercent = seen.cpuPercent;
      process.hostMemoryBytes = seen.hostMemoryBytes;
      process.ageSeconds = seen.ageSeconds;
      process.stopped = seen.stopped;
      process.factsId = seen.factsId;
      if (!known.contains(seen.factsId)) process.facts = seen.facts;
    }
  }
}

Result<void> signalProcess(qint64 pid, const QString& start, ProcessSignal signal) {
  // The descriptor stays with this one process, so what is checked is what gets the signal.
  const Descriptor process(open(procFolder(pid).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const auto ended = usageProblem(QString("Process %1 has already ended.").arg(pid));
  if (!process.isOpen()) return ended;
  const std::optional<ProcessStat> stat = parseStat(procText("stat", 1, process.number()));
  if (!stat || startOf(*stat) != start) return ended;
  if (numberAfter(procText("status", 1, process.number()), "Uid") != qint64{getuid()})
    return usageProblem(QString("Process %1 belongs to another user.").arg(pid));
  constexpr std::array kNumbers{SIGINT, SIGTERM, SIGKILL};
  const auto send = [&](int number) {
    return syscall(SYS_pidfd_send_signal, process.number(), number, nullptr, 0) == 0;
  };
  if (!send(kNumbers.at(static_cast<size_t>(signal)))) {
    if (errno == ESRCH) return ended;
    return machineProblem(
        QString("Process %1 could not be signalled: %2.").arg(pid).arg(qt_error_string(errno)),
        "Doing so safely takes Linux 5.1 or later. Use kill in a terminal instead.");
  }
  // A stopped process would only take the signal when it goes on.
  if (stat->state == 'T') send(SIGCONT);
  return {};
}

}  // namespace kernelpad
