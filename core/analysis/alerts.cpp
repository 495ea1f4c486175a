#include "core/analysis/alerts.h"

#include <set>

namespace kernelpad {
namespace {

constexpr qint64 kQuietMilliseconds = 60'000;

/// One of this user's own Kernelpad workers, which keeps a context for minutes after a run.
bool isOwnWorker(const GpuProcess& process) {
  return process.facts && process.facts->own && process.name == "kpad" &&
         process.facts->commandLine.endsWith(" worker device");
}

bool isSomebodysWork(const GpuProcess& process) { return process.compute && !isOwnWorker(process); }

/// In a container, the processes of other containers show only in the memory that they use.
bool isTaken(const GpuSample& gpu) {
  constexpr double kDriversOwnBytes = 256 << 20;
  double unexplained = gpu.sharesHostMemory ? 0 : gpu.reading(Metric::MemoryUsed).value.value_or(0);
  for (const GpuProcess& process : *gpu.processes) {
    if (isSomebodysWork(process)) return true;
    unexplained -= process.memoryBytes ? static_cast<double>(*process.memoryBytes) : unexplained;
  }
  return unexplained > kDriversOwnBytes;
}

/// Absent if neither the process's own share nor the whole GPU's shows it.
std::optional<bool> isIdle(const GpuProcess& process, const GpuSample& gpu) {
  if (process.smPercent) return *process.smPercent == 0;
  return gpu.reading(Metric::Utilisation).value == 0 ? std::optional(true) : std::nullopt;
}

}  // namespace

bool AlertWatch::Trigger::fires(bool holds, qint64 time, qint64 after, qint64 rearmsAfter) {
  // Nothing is known of the time in which nothing was read.
  constexpr qint64 kLongestPause = 30'000;
  if (holds != holds_ || !seenAt_ || time - *seenAt_ > kLongestPause) since_ = time;
  holds_ = holds;
  seenAt_ = time;
  if (!holds && time - since_ >= rearmsAfter) armed_ = true;
  return holds && time - since_ >= after && std::exchange(armed_, false);
}

void AlertWatch::watchReadings(const GpuSample& gpu, qint64 time, WatchedGpu& watched,
                               QList<Alert>& alerts) {
  const std::optional<double> used = gpu.reading(Metric::MemoryUsed).value;
  const std::optional<double> free = gpu.reading(Metric::MemoryFree).value;
  if (used && free &&
      watched.full.fires(*used > kFullShare * (*used + *free), time, 0, kQuietMilliseconds))
    alerts.append({Alert::Kind::MemoryFull, gpu});
  if (gpu.reading(Metric::ClockReasons).value &&
      watched.throttled.fires(gpu.throttling() != 0, time, kThrottledAfter, kQuietMilliseconds))
    alerts.append({Alert::Kind::Throttled, gpu});
  std::erase_if(watched.xids,
                [&](const auto& told) { return time - told.second > kQuietMilliseconds; });
  for (const qint64 xid : gpu.xids) {
    if (watched.xids.emplace(xid, time).second) alerts.append({Alert::Kind::Xid, gpu, {}, xid});
  }
}

void AlertWatch::watchProcesses(const GpuSample& gpu, qint64 time, WatchedGpu& watched,
                                QList<Alert>& alerts) {
  if (watched.free.fires(!isTaken(gpu), time, kFreeAfter))
    alerts.append({Alert::Kind::GpuFree, gpu});
  auto gone = std::exchange(watched.processes, {});
  for (const GpuProcess& process : *gpu.processes) {
    ProcessKey key = ProcessKey::of(gpu.machine, process);
    // NVML may list a process for a moment after the system has let go of it, or before it shows.
    const auto same = gone.lower_bound({.pid = process.pid});
    const bool known = same != gone.end() && same->first.pid == process.pid &&
                       (same->first == key || key.start.isEmpty() || same->first.start.isEmpty());
    WatchedProcess kept = known ? same->second : WatchedProcess{process, time};
    if (known) gone.erase(same);
    if (process.facts || !kept.latest.facts) kept.latest = process;
    if (!isSomebodysWork(kept.latest)) continue;
    kept.lastSeen = time;
    const bool holdsIdly =
        isIdle(process, gpu).value_or(false) && process.memoryBytes >= kLeastHeldBytes;
    if (kept.idle.fires(holdsIdly, time, kIdleAfter))
      alerts.append({Alert::Kind::ProcessIdle, gpu, process});
    watched.processes.emplace(ProcessKey::of(gpu.machine, kept.latest), kept);
  }
  for (const auto& [key, process] : gone) {
    const qint64 life = std::max(process.lastSeen - process.firstSeen,
                                 1000 * process.latest.ageSeconds.value_or(0));
    if (life >= kShortestLife) alerts.append({Alert::Kind::ProcessEnded, gpu, process.latest});
  }
}

void AlertWatch::repeat(Alert::Kind kind) {
  for (auto& [name, gpu] : gpus_) {
    if (kind == Alert::Kind::MemoryFull) gpu.full.arm();
    if (kind == Alert::Kind::Throttled) gpu.throttled.arm();
    for (auto& [key, process] : gpu.processes) {
      if (kind == Alert::Kind::ProcessIdle) process.idle.arm();
    }
  }
}

QList<Alert> AlertWatch::take(const MachineSample& sample) {
  QList<Alert> alerts;
  for (const GpuSample& gpu : sample.gpus) {
    WatchedGpu& watched = gpus_[{gpu.machine, gpu.uuid.isEmpty() ? gpu.name : gpu.uuid}];
    watchReadings(gpu, sample.time, watched, alerts);
    if (gpu.processes) watchProcesses(gpu, sample.time, watched, alerts);
  }
  // A process that used several GPUs ends once, when the last of them has let go of it.
  std::set<ProcessKey> told;
  alerts.removeIf([&](const Alert& alert) {
    if (alert.kind != Alert::Kind::ProcessEnded) return false;
    const ProcessKey key = ProcessKey::of(alert.gpu.machine, *alert.process);
    const auto hasIt = [&](const auto& gpu) { return gpu.second.processes.contains(key); };
    return std::ranges::any_of(gpus_, hasIt) || !told.insert(key).second;
  });
  return alerts;
}

}  // namespace kernelpad
