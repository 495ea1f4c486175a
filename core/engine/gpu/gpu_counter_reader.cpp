#include "core/engine/gpu/gpu_counter_reader.h"

#include <QFile>
#include <QScopeGuard>

#include <cmath>

#include "core/engine/gpu/stream_capture.h"

namespace kernelpad {
namespace {

Problem failedReplay(const Fault& fault) {
  return {Problem::Cause::Machine, "The run for the counters failed. " + fault.message};
}

Problem missingCupti() {
  return {Problem::Cause::Machine, "Counters need CUPTI, which was not found.",
          cuda::cuptiRemedy()};
}

std::optional<Problem> whyForbiddenHere() {
  const auto textOf = [](const char* path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
  };
  return cuda::whyCountersAreForbidden(textOf("/proc/driver/nvidia/params"),
                                       textOf("/proc/self/status"));
}

}  // namespace

std::optional<Problem> whyNoCounters(const std::optional<cuda::Cupti>& cupti) {
  if (!cupti) return missingCupti();
  if (const Result<void> started = cuda::ProfilingCalls(cupti->file()).start(); !started)
    return whyForbiddenHere().value_or(started.error());
  return whyForbiddenHere();
}

Result<qint64> GpuCounterReader::open() {
  if (!session_) {
    const std::optional<cuda::Cupti>& cupti = sampler_.cupti();
    if (!cupti) return tl::unexpected(missingCupti());
    // Some releases of CUPTI give an unknown error for want of privileges.
    session_ = cuda::CounterSession::open(*cupti, context_.handle(), device_.id.toInt())
                   .map_error([](const Problem& why) { return whyForbiddenHere().value_or(why); });
  }
  return session_.map(&cuda::CounterSession::passes);
}

Result<void> GpuCounterReader::prepare(const Trial& trial) {
  return sampler_.prepare(trial).map_error(failedReplay);
}

Result<void> GpuCounterReader::launch(const Trial& trial) {
  const StreamCapture droppedOutput(stdout);
  KERNELPAD_TRY(enqueue(Schedule::of(trial.workload.launches()).commands).map_error(failedReplay));
  return context_.synchronise().map_error(failedReplay);
}

Result<void> GpuCounterReader::warmUp(const Trial& trial) {
  return prepare(trial).and_then([&] { return launch(trial); });
}

Result<QList<Counts>> GpuCounterReader::totals(const Trial& trial,
                                               const std::function<bool()>& goesOn) {
  KERNELPAD_TRY(session_);
  KERNELPAD_TRY(warmUp(trial));
  const auto prepareIfWanted = [&] {
    return goesOn() ? prepare(trial) : machineProblem("The counters were no longer wanted.");
  };
  return session_->totals({prepareIfWanted, [&] { return launch(trial); }},
                          trial.workload.kernelCount());
}

Result<QList<InstructionReadings>> GpuCounterReader::instructions(const Trial& trial) {
  KERNELPAD_TRY(session_);
  return session_->instructions({[&] { return prepare(trial); }, [&] { return launch(trial); }});
}

Result<QList<InstructionReadings>> GpuCounterReader::stalls(
    const std::function<Attempt<Trial>()>& load, double microseconds) {
  KERNELPAD_TRY(session_);
  // Too many samples overflow CUPTI's buffer, and then all are lost.
  constexpr double kSamplesWanted = 50'000;
  constexpr double kCyclesInMicrosecond = 2000;
  const double cycles = microseconds * kCyclesInMicrosecond *
                        static_cast<double>(device_.multiprocessors.value_or(1));
  const int periodBits =
      static_cast<int>(std::clamp(std::log2(std::max(cycles / kSamplesWanted, 1.0)), 8.0, 31.0));
  context_.pinModules(true);
  const auto unpin = qScopeGuard([this] { context_.pinModules(false); });
  Trial trial;
  const auto loadAndPrepare = [&]() -> Result<void> {
    const Result<Trial> loaded = load().map_error(failedReplay);
    KERNELPAD_TRY(loaded);
    trial = *loaded;
    KERNELPAD_TRY(warmUp(trial));
    return prepare(trial);
  };
  return session_->stalls({loadAndPrepare, [&] { return launch(trial); }}, periodBits);
}

}  // namespace kernelpad
