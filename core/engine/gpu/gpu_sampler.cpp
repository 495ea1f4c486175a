#include "core/engine/gpu/gpu_sampler.h"

#include <QScopeGuard>

#include "core/base/units.h"
#include "core/engine/device/own_launch.h"
#include "core/engine/gpu/kernel_spans.h"
#include "core/engine/gpu/stream_capture.h"

namespace kernelpad {
namespace {

constexpr qint64 kCacheLineBytes = 128;

qsizetype copiesAmong(const std::vector<GpuCommand>& commands) {
  return std::ranges::count_if(
      commands, [](const GpuCommand& each) { return std::holds_alternative<ArrayCopy>(each); });
}

}  // namespace

GpuSampler::GpuSampler(GpuContext& context, GpuMemory& memory, Gate& gate, const DeviceInfo& device)
    : context_(context), memory_(memory), gate_(gate), device_(device) {}

GpuSampler::~GpuSampler() {
  for (CUevent event : events_) context_.api().eventDestroy(event);
}

Attempt<const TimedWork*> GpuSampler::workFor(const Workload& workload) {
  auto work =
      std::ranges::find_if(works_, [&](const TimedWork& each) { return each.isFor(workload); });
  if (work == works_.end()) {
    if (works_.size() == 2) works_.pop_front();
    const Attempt<void> prepared = works_.emplace_back(context_, gate_, workload).prepare();
    if (!prepared) works_.pop_back();
    KERNELPAD_TRY(prepared);
    work = std::prev(works_.end());
  }
  return enqueue(work->schedule().loads).map([&] { return &std::as_const(*work); });
}

Attempt<Timing> GpuSampler::sample(const Trial& trial, int count) {
  const StreamCapture droppedOutput(stdout);
  KERNELPAD_TRY(context_.keepStackLimit(trial.workload.stackBytes()));
  if (trial.cache == CacheState::Cold) KERNELPAD_TRY(prepareFlush());
  const Attempt<const TimedWork*> work = workFor(trial.workload);
  KERNELPAD_TRY(work);
  Timing timing{{}, trial.method, trial.cache};
  if (const qsizetype copies = copiesAmong((*work)->schedule().commands); copies > 0) {
    timing.notes << QString(
                        "The time includes copying between buffers and the CUDA arrays of their "
                        "textures or surfaces, %1.")
                        .arg(units::counted(copies, "time"));
  }
  if (trial.workload.hasCalls()) return sampleCalls(trial, **work, count, timing);
  if (trial.method == TimingMethod::Cupti) {
    const Attempt<QList<double>> samples = sampleWithCupti(trial, **work, count);
    KERNELPAD_TRY(samples);
    timing.microseconds = *samples;
    timing.fallbackReason = cuptiFailure_;
  }
  if (timing.microseconds.isEmpty()) {
    const Attempt<QList<double>> samples = sampleWithEvents(trial, **work, count);
    KERNELPAD_TRY(samples);
    timing.microseconds = *samples;
    timing.method = TimingMethod::Events;
  }
  return timing;
}

Attempt<Timing> GpuSampler::sampleCalls(const Trial& trial, const TimedWork& work, int count,
                                        Timing timing) {
  const StreamCapture droppedErrors(stderr);
  const std::vector<GpuCommand> preamble = preambleOf(trial, work);
  if (trial.method == TimingMethod::Cupti) {
    timing.fallbackReason = cupti() ? cuptiFailure_ : "CUPTI was not found";
    if (cupti_ && cuptiFailure_.isEmpty())
      KERNELPAD_TRY(work.callTimer().sampleWithCupti(*cupti_, preamble, count, timing));
  }
  if (timing.microseconds.isEmpty())
    KERNELPAD_TRY(work.callTimer().sampleWithEvents(*trial.support, preamble, count, timing));
  return timing;
}

Attempt<void> GpuSampler::prepare(const Trial& trial) {
  KERNELPAD_TRY(context_.keepStackLimit(trial.workload.stackBytes()));
  if (trial.cache == CacheState::Cold) KERNELPAD_TRY(prepareFlush());
  const Attempt<const TimedWork*> work = workFor(trial.workload);
  KERNELPAD_TRY(work);
  KERNELPAD_TRY(enqueue(preambleOf(trial, **work)));
  return context_.synchronise();
}

const std::optional<cuda::Cupti>& GpuSampler::cupti() {
  QList<SkippedLibrary> skipped;
  if (!cupti_) cupti_ = cuda::Cupti::find(device_.driverVersion.value_or(0), skipped);
  return cupti_;
}

Attempt<double> GpuSampler::runBackToBack(const Workload& workload, int count) {
  const StreamCapture droppedOutput(stdout);
  const StreamCapture droppedErrors(stderr);
  const cuda::Driver& api = context_.api();
  KERNELPAD_TRY(context_.keepStackLimit(workload.stackBytes()));
  KERNELPAD_TRY(prepareEvents(1));
  const Attempt<const TimedWork*> work = workFor(workload);
  KERNELPAD_TRY(work);
  KERNELPAD_TRY(context_.check(api.eventRecord(events_[0], nullptr)));
  for (int run = 0; run < count; ++run) KERNELPAD_TRY((*work)->enqueueWhole());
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

std::vector<GpuCommand> GpuSampler::preambleOf(const Trial& trial, const TimedWork& work) const {
  std::vector<GpuCommand> commands;
  const auto add = [&](const char* symbol, qint64 count, const auto&... arguments) {
    commands.emplace_back(ownLaunch(device_, *trial.support, symbol, count, arguments...));
  };
  // A run over more than L2 holds leaves its last lines there, and so does an ordinary copy.
  const int streaming = trial.restoredBytes() <= device_.l2Bytes.value_or(0) ? 1 : 0;
  for (const auto& [to, from] : trial.restores)
    add("kernelpad_restore", from.bytes / 16, to, from.address, from.bytes, streaming);
  std::ranges::copy(work.schedule().reloads, std::back_inserter(commands));
  if (trial.cache == CacheState::Cold) {
    const auto [address, bytes] = flushBuffer_->span();
    add("kernelpad_flush", bytes / 16, address, bytes / 16);
    add("kernelpad_discard", bytes / kCacheLineBytes, address, bytes / kCacheLineBytes);
  }
  return commands;
}

Attempt<QList<double>> GpuSampler::sampleWithCupti(const Trial& trial, const TimedWork& work,
                                                   int count) {
  const auto giveUp = [&](const QString& reason) {
    cuptiFailure_ = reason;
    return QList<double>();
  };
  if (!cuptiFailure_.isEmpty()) return QList<double>();
  cupti();
  if (!cupti_) return giveUp("CUPTI was not found");
  if (const auto started = cupti_->start(); !started) return giveUp(started.error().text());
  const auto stop = qScopeGuard([&] { cupti_->stop(); });

  const std::vector<GpuCommand> preamble = preambleOf(trial, work);
  for (int sample = 0; sample < count; ++sample) {
    KERNELPAD_TRY(enqueue(preamble));
    // A launch that is queued behind other work reads about half a microsecond longer.
    KERNELPAD_TRY(context_.synchronise());
    KERNELPAD_TRY(work.enqueueWhole());
    KERNELPAD_TRY(context_.synchronise());
  }

  const auto intervals = cupti_->collect();
  if (!intervals) return giveUp(intervals.error().text());
  const std::optional<QList<double>> spans =
      timedSpans(*intervals, count, std::ssize(preamble) - copiesAmong(preamble),
                 trial.workload.kernelCount());
  return spans ? *spans : giveUp("CUPTI did not record every kernel");
}

Attempt<QList<double>> GpuSampler::sampleWithEvents(const Trial& trial, const TimedWork& work,
                                                    int count) {
  const cuda::Driver& api = context_.api();
  const qsizetype parts = work.parts();
  const qsizetype spans = parts * count;
  KERNELPAD_TRY(prepareEvents(spans));

  const std::vector<GpuCommand> preamble = preambleOf(trial, work);
  for (qsizetype span = 0; span < spans; ++span) {
    if (span % parts == 0) KERNELPAD_TRY(enqueue(preamble));
    const auto enqueueSpan = [&]() -> Attempt<void> {
      KERNELPAD_TRY(context_.check(api.eventRecord(events_[2 * span], nullptr)));
      KERNELPAD_TRY(work.enqueuePart(span % parts));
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
