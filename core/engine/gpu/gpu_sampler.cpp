#include "core/engine/gpu/gpu_sampler.h"

#include <QScopeGuard>

#include "core/engine/device/own_launch.h"
#include "core/engine/gpu/gpu_module.h"
#include "core/engine/gpu/kernel_spans.h"
#include "core/engine/gpu/stream_capture.h"

namespace kernelpad {
namespace {

/// The driver queues about a thousand launches, and then makes the host wait. So a longer sequence
/// is timed in parts, each behind a gate of its own.
constexpr qsizetype kMostLaunchesBehindGate = 256;
constexpr qint64 kCacheLineBytes = 128;

Attempt<void> enqueueAll(const QList<Launch>& launches) {
  for (const Launch& launch : launches) KERNELPAD_TRY(GpuModule::enqueue(launch));
  return {};
}

}  // namespace

GpuSampler::GpuSampler(GpuContext& context, GpuMemory& memory, Gate& gate, const DeviceInfo& device)
    : context_(context), memory_(memory), gate_(gate), device_(device) {}

GpuSampler::~GpuSampler() {
  for (CUevent event : events_) context_.api().eventDestroy(event);
}

Attempt<Timing> GpuSampler::sample(const Trial& trial, int count) {
  const StreamCapture droppedOutput(stdout);
  KERNELPAD_TRY(context_.keepStackLimit(trial.workload.stackBytes()));
  if (trial.cache == CacheState::Cold) KERNELPAD_TRY(prepareFlush());
  Timing timing{{}, trial.method, trial.cache};
  if (trial.method == TimingMethod::Cupti) {
    const Attempt<QList<double>> samples = sampleWithCupti(trial, count);
    KERNELPAD_TRY(samples);
    timing.microseconds = *samples;
    timing.fallbackReason = cuptiFailure_;
  }
  if (timing.microseconds.isEmpty()) {
    const Attempt<QList<double>> samples = sampleWithEvents(trial, count);
    KERNELPAD_TRY(samples);
    timing.microseconds = *samples;
    timing.method = TimingMethod::Events;
  }
  return timing;
}

Attempt<void> GpuSampler::prepare(const Trial& trial) {
  KERNELPAD_TRY(context_.keepStackLimit(trial.workload.stackBytes()));
  if (trial.cache == CacheState::Cold) KERNELPAD_TRY(prepareFlush());
  KERNELPAD_TRY(enqueueAll(preambleOf(trial)));
  return context_.synchronise();
}

const std::optional<cuda::Cupti>& GpuSampler::cupti() {
  QList<SkippedLibrary> skipped;
  if (!cupti_) cupti_ = cuda::Cupti::find(device_.driverVersion.value_or(0), skipped);
  return cupti_;
}

Attempt<double> GpuSampler::runBackToBack(const Workload& workload, int count) {
  const StreamCapture droppedOutput(stdout);
  const cuda::Driver& api = context_.api();
  KERNELPAD_TRY(context_.keepStackLimit(workload.stackBytes()));
  KERNELPAD_TRY(prepareEvents(1));
  const QList<Launch> launches = workload.launches();
  KERNELPAD_TRY(context_.check(api.eventRecord(events_[0], nullptr)));
  for (int run = 0; run < count; ++run) KERNELPAD_TRY(enqueueAll(launches));
  KERNELPAD_TRY(context_.check(api.eventRecord(events_[1], nullptr)));
  KERNELPAD_TRY(context_.synchronise());
  float milliseconds = 0;
  KERNELPAD_TRY(context_.check(api.eventElapsedTime(&milliseconds, events_[0], events_[1])));
  return milliseconds * 1000.0;
}

Attempt<void> GpuSampler::prepareEvents(qsizetype spans) {
  while (std::ssize(events_) < 2 * spans) {
    CUevent event = nullptr;
    KERNELPAD_TRY(context_.check(context_.api().eventCreate(&event, CU_EVENT_DEFAULT)));
    events_.push_back(event);
  }
  return {};
}

Attempt<void> GpuSampler::prepareFlush() {
  if (flushBuffer_) return {};
  // Twice the cache, because its replacement is not strictly by age. The guess exceeds any L2 so
  // far.
  const qint64 bytes = 2 * device_.l2Bytes.value_or(qint64{256} << 20);
  auto buffer = memory_.allocate({bytes});
  KERNELPAD_TRY(buffer);
  flushBuffer_ = std::move(*buffer);
  return context_.check(
      context_.api().memsetD8(flushBuffer_->span().address, 0, static_cast<size_t>(bytes)));
}

QList<Launch> GpuSampler::preambleOf(const Trial& trial) const {
  QList<Launch> launches;
  const auto add = [&](const char* symbol, qint64 count, const auto&... arguments) {
    launches.append(ownLaunch(device_, *trial.support, symbol, count, arguments...));
  };
  // A run over more than L2 holds leaves its last lines there, and so does an ordinary copy.
  const int streaming = trial.restoredBytes() <= device_.l2Bytes.value_or(0) ? 1 : 0;
  for (const auto& [to, from] : trial.restores)
    add("kernelpad_restore", from.bytes / 16, to, from.address, from.bytes, streaming);
  if (trial.cache == CacheState::Cold) {
    const auto [address, bytes] = flushBuffer_->span();
    add("kernelpad_flush", bytes / 16, address, bytes / 16);
    add("kernelpad_discard", bytes / kCacheLineBytes, address, bytes / kCacheLineBytes);
  }
  return launches;
}

Attempt<QList<double>> GpuSampler::sampleWithCupti(const Trial& trial, int count) {
  const auto giveUp = [&](const QString& reason) {
    cuptiFailure_ = reason;
    return QList<double>();
  };
  if (!cuptiFailure_.isEmpty()) return QList<double>();
  cupti();
  if (!cupti_) return giveUp("CUPTI was not found");
  if (const auto started = cupti_->start(); !started) return giveUp(started.error().text());
  const auto stop = qScopeGuard([&] { cupti_->stop(); });

  const QList<Launch> preamble = preambleOf(trial);
  const QList<Launch> launches = trial.workload.launches();
  for (int sample = 0; sample < count; ++sample) {
    KERNELPAD_TRY(enqueueAll(preamble));
    // A launch that is queued behind other work reads about half a microsecond longer.
    KERNELPAD_TRY(context_.synchronise());
    KERNELPAD_TRY(enqueueAll(launches));
    KERNELPAD_TRY(context_.synchronise());
  }

  const auto intervals = cupti_->collect();
  if (!intervals) return giveUp(intervals.error().text());
  const std::optional<QList<double>> spans =
      timedSpans(*intervals, count, preamble.size(), trial.workload.kernelCount());
  return spans ? *spans : giveUp("CUPTI did not record every kernel");
}

Attempt<QList<double>> GpuSampler::sampleWithEvents(const Trial& trial, int count) {
  const cuda::Driver& api = context_.api();
  const QList<Launch> launches = trial.workload.launches();
  const qsizetype parts = (launches.size() - 1) / kMostLaunchesBehindGate + 1;
  const qsizetype spans = parts * count;
  KERNELPAD_TRY(prepareEvents(spans));

  const QList<Launch> preamble = preambleOf(trial);
  for (qsizetype span = 0; span < spans; ++span) {
    const qsizetype first = span % parts * kMostLaunchesBehindGate;
    if (first == 0) KERNELPAD_TRY(enqueueAll(preamble));
    const auto enqueueSpan = [&]() -> Attempt<void> {
      KERNELPAD_TRY(context_.check(api.eventRecord(events_[2 * span], nullptr)));
      KERNELPAD_TRY(enqueueAll(launches.mid(first, kMostLaunchesBehindGate)));
      return context_.check(api.eventRecord(events_[2 * span + 1], nullptr));
    };
    KERNELPAD_TRY(gate_.holdFor(*trial.support, enqueueSpan));
  }
  KERNELPAD_TRY(context_.synchronise());

  QList<double> microseconds(count);
  for (qsizetype span = 0; span < spans; ++span) {
    float milliseconds = 0;
    KERNELPAD_TRY(context_.check(
        api.eventElapsedTime(&milliseconds, events_[2 * span], events_[2 * span + 1])));
    microseconds[span / parts] += milliseconds * 1000.0;
  }
  return microseconds;
}

}  // namespace kernelpad
