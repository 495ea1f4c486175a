#include "core/engine/gpu/call_timer.h"

#include <QElapsedTimer>
#include <QScopeGuard>

#include "core/base/units.h"
#include "core/engine/gpu/called_library.h"
#include "core/engine/gpu/kernel_spans.h"

namespace kernelpad {
namespace {

const Launch* callIn(const GpuCommand& command) {
  const auto* launch = std::get_if<Launch>(&command);
  return launch != nullptr && launch->isCall() ? launch : nullptr;
}

bool hasKernelsOnSeveralStreams(const std::vector<cuda::KernelInterval>& intervals) {
  QSet<quint32> streams;
  for (const cuda::KernelInterval& each : intervals) {
    if (each.kind == cuda::KernelInterval::Kind::Kernel) streams << each.stream;
  }
  return streams.size() > 1;
}

}  // namespace

/// Parts the records of the user's work from those of Kernelpad's.
class CallTimer::Recorder {
 public:
  Recorder(GpuContext& context, const cuda::Cupti& cupti, cuda::Cupti::Watch watch)
      : context_(context), cupti_(cupti), watch_(watch) {
    if (const auto started = cupti_.start(watch_); !started) failure = started.error().text();
  }
  ~Recorder() {
    cupti_.stop(watch_);
    std::ignore = cupti_.collect();
  }
  Q_DISABLE_COPY_MOVE(Recorder)

  /// Waits for the GPU, and adds what it has done since the last time.
  Attempt<void> addTo(Intervals& all) {
    KERNELPAD_TRY(context_.synchronise());
    const auto found = cupti_.collect();
    if (found) all.insert(all.end(), found->begin(), found->end());
    if (!found) failure = found.error().text();
    return {};
  }

  Attempt<void> drop() {
    Intervals dropped;
    return addTo(dropped);
  }

  /// Empty while CUPTI works.
  QString failure;

 private:
  GpuContext& context_;
  const cuda::Cupti& cupti_;
  cuda::Cupti::Watch watch_;
};

CallTimer::~CallTimer() {
  for (CUevent event : events_) {
    if (event != nullptr) context_.api().eventDestroy(event);
  }
}

Attempt<void> CallTimer::timeOnHost(std::span<const GpuCommand> preamble) {
  // A long run is steady enough, and not worth making twice.
  constexpr double kLongMicroseconds = 10'000;
  if (hostMicroseconds_ > kLongMicroseconds) return {};
  KERNELPAD_TRY(enqueue(preamble));
  KERNELPAD_TRY(context_.synchronise());
  QElapsedTimer timer;
  timer.start();
  KERNELPAD_TRY(enqueue(schedule_.commands));
  KERNELPAD_TRY(context_.synchronise());
  const double taken = static_cast<double>(timer.nsecsElapsed()) / 1000;
  hostMicroseconds_ = std::min(hostMicroseconds_.value_or(taken), taken);
  return {};
}

Attempt<CallTimer::Intervals> CallTimer::recordOneRun(Recorder& recorder) {
  Intervals intervals;
  const auto share = [&](const Launch& call, bool inward) -> Attempt<void> {
    if (!CalledLibrary::of(call).sharesVariables()) return {};
    KERNELPAD_TRY(recorder.addTo(intervals));
    KERNELPAD_TRY(CalledLibrary::of(call).share(call, inward));
    return recorder.drop();
  };
  for (const GpuCommand& command : schedule_.commands) {
    const Launch* call = callIn(command);
    if (call == nullptr) {
      KERNELPAD_TRY(enqueue({&command, 1}));
      continue;
    }
    KERNELPAD_TRY(context_.synchronise());
    KERNELPAD_TRY(share(*call, true));
    KERNELPAD_TRY(CalledLibrary::of(*call).start(*call));
    KERNELPAD_TRY(context_.synchronise());

    KERNELPAD_TRY(share(*call, false));
  }
  return recorder.addTo(intervals).map([&] { return intervals; });
}

Attempt<void> CallTimer::noteWork(const Intervals& intervals) {
  if (intervals.empty()) {
    Fault idle =
        faultInCall(*std::get<Launch>(*std::ranges::find_if(schedule_.commands, callIn)).declared,
                    work_ ? "starts work on the GPU only in some of its runs, so it has no time"
                          : "starts no work on the GPU, so it has no time");
    idle.warning = true;
    return tl::unexpected(idle);
  }
  WorkCounts counts{};
  for (const cuda::KernelInterval& each : intervals) ++counts.at(static_cast<size_t>(each.kind));
  workVaries_ = workVaries_ || counts != work_.value_or(counts);
  work_ = counts;
  return {};
}

Attempt<void> CallTimer::sampleWithCupti(const cuda::Cupti& cupti,
                                         std::span<const GpuCommand> preamble, int count,
                                         Timing& timing) {
  using enum cuda::Cupti::Watch;
  KERNELPAD_TRY(timeOnHost(preamble));
  std::optional<Recorder> recorder(std::in_place, context_, cupti,
                                   overlaps_ ? OverlappingWork : AllWork);

  while (timing.microseconds.size() < count && recorder->failure.isEmpty()) {
    KERNELPAD_TRY(enqueue(preamble));
    KERNELPAD_TRY(recorder->drop());

    const Attempt<Intervals> intervals = recordOneRun(*recorder);
    KERNELPAD_TRY(intervals);
    const std::optional<double> busy = busyMicroseconds(*intervals);
    if (!busy) recorder->failure = "CUPTI did not record every kernel";
    if (!busy || !recorder->failure.isEmpty()) break;
    if (!overlaps_ && hasKernelsOnSeveralStreams(*intervals)) {
      overlaps_ = true;
      recorder.emplace(context_, cupti, OverlappingWork);
      timing.microseconds.clear();
      continue;
    }
    KERNELPAD_TRY(noteWork(*intervals));
    timing.microseconds << *busy;
  }
  timing.fallbackReason = recorder->failure;
  if (recorder->failure.isEmpty()) {
    timing.notes += notesOnWork(timing);
  } else {
    timing.microseconds.clear();
  }
  return {};
}

QStringList CallTimer::notesOnWork(const Timing& timing) const {
  const auto [kernels, copies, memsets] = work_.value_or(WorkCounts());
  QStringList parts;
  if (kernels > 0) parts << units::counted(kernels, "kernel");
  if (copies > 0) parts << units::count(copies) + (copies == 1 ? " copy" : " copies");
  if (memsets > 0) parts << units::counted(memsets, "memset");
  if (parts.size() > 1) {
    const QString last = parts.takeLast();
    parts.last() += " and " + last;
  }
  QStringList notes{QString("It is the time for which the GPU was busy with %1%2, and leaves out "
                            "gaps and the host's work.")
                        .arg(parts.join(", "), overlaps_ ? " on several streams" : "")};

  // Any step and its wait take the host a little longer than the GPU.
  constexpr double kUsualExcessMicroseconds = 30;
  const double onHost = hostMicroseconds_.value_or(0);
  if (onHost > 1.2 * timing.median() +
                   kUsualExcessMicroseconds * static_cast<double>(schedule_.commands.size()))
    notes << "With those, a run takes " + units::duration(onHost) + " on the host's clock.";
  if (workVaries_) notes << "Not every run started the same work.";
  return notes;
}

Attempt<double> CallTimer::timeBetweenEvents(Module* gated,
                                             const std::function<Attempt<void>()>& work) {
  const cuda::Driver& api = context_.api();
  const auto span = [&]() -> Attempt<void> {
    KERNELPAD_TRY(context_.check(api.eventRecord(events_[0], nullptr)));
    KERNELPAD_TRY(work());
    return context_.check(api.eventRecord(events_[1], nullptr));
  };
  KERNELPAD_TRY(gated != nullptr ? gate_.holdFor(*gated, span) : span());
  KERNELPAD_TRY(context_.synchronise());
  float milliseconds = 0;
  KERNELPAD_TRY(context_.check(api.eventElapsedTime(&milliseconds, events_[0], events_[1])));
  return milliseconds * 1000.0;
}

Attempt<double> CallTimer::timeCall(Module& support, const Launch& call) {
  // A function that waits for the gate takes until that gives up.
  constexpr qint64 kLongestQueueingMilliseconds = 20;
  const cuda::Driver& api = context_.api();
  CalledLibrary& library = CalledLibrary::of(call);
  const bool joinsStreams = api.ctxRecordEvent != nullptr;
  waits_ = waits_ || !joinsStreams;
  const auto work = [&]() -> Attempt<void> {
    if (joinsStreams)
      KERNELPAD_TRY(context_.check(api.ctxWaitEvent(context_.handle(), events_[0])));
    QElapsedTimer timer;
    timer.start();
    KERNELPAD_TRY(library.start(call));
    waits_ = waits_ || timer.elapsed() > kLongestQueueingMilliseconds;
    if (!joinsStreams) return context_.synchronise();
    KERNELPAD_TRY(context_.check(api.ctxRecordEvent(context_.handle(), events_[2])));
    return context_.check(api.streamWaitEvent(nullptr, events_[2], 0));
  };
  KERNELPAD_TRY(context_.synchronise());
  KERNELPAD_TRY(library.share(call, true));
  const Attempt<double> microseconds = timeBetweenEvents(waits_ ? nullptr : &support, work);
  KERNELPAD_TRY(microseconds);
  return library.share(call, false).map([&] { return *microseconds; });
}

Attempt<void> CallTimer::sampleWithEvents(Module& support, std::span<const GpuCommand> preamble,
                                          int count, Timing& timing) {
  constexpr size_t kMostBehindGate = 256;
  for (CUevent& event : events_) {
    if (event == nullptr)
      KERNELPAD_TRY(context_.check(context_.api().eventCreate(&event, CU_EVENT_DEFAULT)));
  }
  qint64 parts = 0;
  for (int sample = 0; sample < count; ++sample) {
    KERNELPAD_TRY(enqueue(preamble));
    double& total = timing.microseconds.emplace_back(0);
    parts = 0;
    for (std::span rest(schedule_.commands); !rest.empty(); ++parts) {
      const auto launches = rest.first(
          std::min<size_t>(std::ranges::find_if(rest, callIn) - rest.begin(), kMostBehindGate));
      const Attempt<double> part =
          launches.empty() ? timeCall(support, std::get<Launch>(rest.front()))
                           : timeBetweenEvents(&support, [&] { return enqueue(launches); });
      KERNELPAD_TRY(part);
      total += *part;
      rest = rest.subspan(std::max<size_t>(launches.size(), 1));
    }
  }
  timing.method = TimingMethod::Events;
  timing.notes
      << (waits_ ? "The time spans each call, with the host's work and its waiting for the GPU."
                 : "The time spans all that each call starts, with the gaps in it.");
  if (parts > 1)
    timing.notes << QString("It is the sum of %1, and each reads a little high.")
                        .arg(units::counted(parts, "part"));
  return {};
}

}  // namespace kernelpad
