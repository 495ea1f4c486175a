#include "core/gpu/gpu_sampler.h"

#include <QScopeGuard>

#include <atomic>

#include "core/gpu/gpu_module.h"
#include "core/gpu/stream_capture.h"
#include "core/run/own_launch.h"

namespace kernelpad {
namespace {

Attempt<void> enqueueAll(const QList<Launch>& launches) {
  for (const Launch& launch : launches) KERNELPAD_TRY(GpuModule::enqueue(launch));
  return {};
}

}  // namespace

GpuSampler::GpuSampler(GpuContext& context, GpuMemory& memory, const DeviceInfo& device)
    : context_(context), memory_(memory), device_(device) {}

GpuSampler::~GpuSampler() {
  for (CUevent event : events_) context_.api().eventDestroy(event);
  if (gate_ != nullptr) context_.api().memFreeHost(gate_);
}

Attempt<Timing> GpuSampler::sample(const Trial& trial, int count) {
  const StreamCapture droppedOutput(stdout);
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

Attempt<size_t> GpuSampler::enqueuePreamble(const Trial& trial) {
  for (const Restore& restore : trial.restores) {
    KERNELPAD_TRY(context_.check(context_.api().memcpyDtoDAsync(
        restore.to, restore.from.address, static_cast<size_t>(restore.from.bytes), nullptr)));
  }
  if (trial.cache == CacheState::Warm) return 0;
  const DeviceSpan span = flushBuffer_->span();
  const qint64 vectors = span.bytes / 16;
  KERNELPAD_TRY(GpuModule::enqueue(
      ownLaunch(device_, *trial.support, "kernelpad_flush", vectors, span.address, vectors)));
  return 1;
}

Attempt<QList<double>> GpuSampler::sampleWithCupti(const Trial& trial, int count) {
  const auto giveUp = [&](const QString& reason) {
    cuptiFailure_ = reason;
    return QList<double>();
  };
  if (!cuptiFailure_.isEmpty()) return QList<double>();
  QList<SkippedLibrary> skipped;
  if (!cupti_) cupti_ = cuda::Cupti::find(device_.driverVersion.value_or(0), skipped);
  if (!cupti_) return giveUp("CUPTI was not found");
  if (const auto started = cupti_->start(); !started) return giveUp(started.error().text());
  const auto stop = qScopeGuard([&] { cupti_->stop(); });

  size_t before = 0;
  for (int sample = 0; sample < count; ++sample) {
    const Attempt<size_t> preamble = enqueuePreamble(trial);
    KERNELPAD_TRY(preamble);
    before = *preamble;
    KERNELPAD_TRY(enqueueAll(trial.launches));
  }
  KERNELPAD_TRY(context_.synchronise());

  const auto intervals = cupti_->collect();
  if (!intervals) return giveUp(intervals.error().text());
  const size_t each = before + static_cast<size_t>(trial.launches.size());
  const auto sound = [](const cuda::KernelInterval& interval) {
    return interval.startNanoseconds > 0 && interval.endNanoseconds > interval.startNanoseconds;
  };
  if (intervals->size() != each * static_cast<size_t>(count) ||
      !std::ranges::all_of(*intervals, sound)) {
    return giveUp("CUPTI did not record every kernel");
  }
  QList<double> microseconds(count);
  for (size_t at = 0; at < intervals->size(); ++at) {
    if (at % each < before) continue;
    const auto [start, end] = (*intervals)[at];
    microseconds[static_cast<qsizetype>(at / each)] += static_cast<double>(end - start) / 1000;
  }
  return microseconds;
}

Attempt<void> GpuSampler::prepareGate() {
  if (gate_ != nullptr) return {};
  const cuda::Driver& api = context_.api();
  void* memory = nullptr;
  KERNELPAD_TRY(
      context_.check(api.memHostAlloc(&memory, sizeof *gate_, CU_MEMHOSTALLOC_DEVICEMAP)));
  gate_ = new (memory) unsigned(0);
  return context_.check(api.memHostGetDevicePointer(&gateOnDevice_, memory, 0));
}

Attempt<QList<double>> GpuSampler::sampleWithEvents(const Trial& trial, int count) {
  const cuda::Driver& api = context_.api();
  KERNELPAD_TRY(prepareGate());
  const size_t needed = 2 * static_cast<size_t>(count);
  while (events_.size() < needed) {
    CUevent event = nullptr;
    KERNELPAD_TRY(context_.check(api.eventCreate(&event, CU_EVENT_DEFAULT)));
    events_.push_back(event);
  }

  // Every kernel has run before, so none waits behind the gate to be loaded.
  const std::atomic_ref<unsigned> opened(*gate_);
  for (size_t at = 0; at < needed; at += 2) {
    const unsigned ticket = opened + 1;
    const auto open = qScopeGuard([&] { opened = ticket; });
    KERNELPAD_TRY(enqueuePreamble(trial));
    KERNELPAD_TRY(GpuModule::enqueue(
        {trial.support, "kernelpad_gate", {}, {}, 0, {bytesOf(gateOnDevice_), bytesOf(ticket)}}));
    KERNELPAD_TRY(context_.check(api.eventRecord(events_[at], nullptr)));
    KERNELPAD_TRY(enqueueAll(trial.launches));
    KERNELPAD_TRY(context_.check(api.eventRecord(events_[at + 1], nullptr)));
  }
  KERNELPAD_TRY(context_.synchronise());

  QList<double> microseconds;
  for (size_t at = 0; at < needed; at += 2) {
    float milliseconds = 0;
    KERNELPAD_TRY(
        context_.check(api.eventElapsedTime(&milliseconds, events_[at], events_[at + 1])));
    microseconds.append(milliseconds * 1000.0);
  }
  return microseconds;
}

}  // namespace kernelpad
