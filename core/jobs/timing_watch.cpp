#include "core/jobs/timing_watch.h"

namespace kernelpad {
namespace {

/// NVML's utilisation looks back a second at most.
constexpr qint64 kOwnWorkFadesMilliseconds = 1500;
/// A desktop's compositor stays below these.
constexpr double kBusyProcessPercent = 10;
constexpr double kBusyGpuPercent = 30;

/// In a container NVML lists only that container's processes, but counts the memory of all.
bool mayHaveUnlistedProcesses(const GpuSample& gpu) {
  // Less than any CUDA context takes.
  constexpr double kDriversOwnBytes = 48 << 20;
  std::optional<double> unexplained = gpu.reading(Metric::MemoryUsed).value;
  for (const GpuProcess& process : gpu.processes.value_or(QList<GpuProcess>())) {
    if (!process.memoryBytes) return true;
    if (unexplained) *unexplained -= static_cast<double>(*process.memoryBytes);
  }
  return !unexplained || *unexplained > kDriversOwnBytes;
}

}  // namespace

TimingWatch::TimingWatch() {
  patience_.setSingleShot(true);
  patience_.callOnTimeout([this] { finish(); });
}

void TimingWatch::prepare(const DeviceInfo& gpu) {
  if (std::exchange(uuid_, gpu.uuid) != gpu.uuid) {
    utilisationWithoutUs_.reset();
    useless_ = false;
  }
  monitor_.moveTo(gpu.machine);
  // Two requests may have to cross a network.
  patience_.setInterval(gpu.machine.isEmpty() ? 250 : 1000);
  const bool quiet =
      !sinceOwnWork_.isValid() || sinceOwnWork_.hasExpired(kOwnWorkFadesMilliseconds);
  if (uuid_.isEmpty() || useless_ || !quiet || monitor_.busy()) return;
  monitor_.sample({.uuid = uuid_}, [this](const MachineSample& sample) {
    useless_ = sample.problem.has_value();
    if (useless_) monitor_.stop();
    if (useless_) finish();
    utilisationWithoutUs_ = sample.gpus.value(0).reading(Metric::Utilisation).value;
  });
}

void TimingWatch::sampleThrottling(const QString& variant) {
  if (uuid_.isEmpty() || useless_ || monitor_.busy()) return;
  monitor_.sample({.uuid = uuid_}, [this, variant, run = run_](const MachineSample& sample) {
    const GpuSample gpu = sample.gpus.value(0);
    if (run == run_ && gpu.reading(Metric::ClockReasons).value)
      throttling_[variant] |= gpu.throttling();
  });
}

void TimingWatch::conclude(qint64 ownPid, std::function<void()> done) {
  done_ = std::move(done);
  if (uuid_.isEmpty() || useless_) {
    finish();
    return;
  }
  patience_.start();
  askLast(ownPid);
}

void TimingWatch::askLast(qint64 ownPid) {
  // A newer request would replace the one under way.
  if (monitor_.busy()) {
    QTimer::singleShot(1, &patience_, [this, ownPid, run = run_] {
      if (run == run_ && done_) askLast(ownPid);
    });
    return;
  }
  monitor_.sample({.processes = true, .uuid = uuid_},
                  [this, ownPid, run = run_](const MachineSample& sample) {
                    if (run != run_) return;
                    shared_ = isShared(sample.gpus.value(0), ownPid);
                    finish();
                  });
}

std::optional<bool> TimingWatch::isShared(const GpuSample& gpu, qint64 ownPid) const {
  QList<GpuProcess> others = gpu.processes.value_or(QList<GpuProcess>());
  // The device worker has a context, so a lone process is that one, whatever its id. Among several
  // it may not be found, since a container may be given the host's ids.
  const bool alone = others.size() == 1;
  const bool knowsItself = others.removeIf([&](const GpuProcess& process) {
    return alone || process.pid == ownPid;
  }) > 0;
  const auto busy = [](const GpuProcess& process) {
    return process.smPercent >= kBusyProcessPercent;
  };
  if (knowsItself && std::ranges::any_of(others, busy)) return true;
  // This comes before the utilisation, which may be that of a process that has just ended.
  if (knowsItself && !mayHaveUnlistedProcesses(gpu) &&
      std::ranges::all_of(others, &std::optional<double>::has_value, &GpuProcess::smPercent))
    return false;
  return utilisationWithoutUs_ ? std::optional(*utilisationWithoutUs_ >= kBusyGpuPercent)
                               : std::nullopt;
}

void TimingWatch::finish() {
  patience_.stop();
  if (const auto done = std::exchange(done_, nullptr)) done();
}

void TimingWatch::noteOwnWork() {
  sinceOwnWork_.start();
  load_.reset();
}

void TimingWatch::reset() {
  ++run_;
  load_.reset();
  throttling_.clear();
  shared_.reset();
  done_ = nullptr;
  patience_.stop();
}

void TimingWatch::release() {
  monitor_.stop();
  useless_ = false;
}

TimingConditions TimingWatch::conditionsOf(const QString& variant) const {
  return {throttling_.contains(variant) ? std::optional(throttling_[variant]) : std::nullopt,
          shared_};
}

}  // namespace kernelpad
