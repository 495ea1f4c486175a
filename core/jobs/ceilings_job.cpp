#include "core/jobs/ceilings_job.h"

#include "core/base/files.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad {

CeilingsJob::CeilingsJob() {
  idle_.setSingleShot(true);
  idle_.setInterval(1000);
  idle_.callOnTimeout(this, [this] {
    measure(gpu_, [](const Result<Ceilings>& /*figures*/) {});
    asked_ = false;
  });
}

std::optional<Ceilings> CeilingsJob::of(const DeviceInfo& gpu) const {
  if (!known_.contains(gpu.uuid)) known_[gpu.uuid] = rememberedCeilings(gpu);
  return known_[gpu.uuid];
}

bool CeilingsJob::isDueFor(const RunResult& run) {
  known_.remove(run.device.uuid);  // another process may have measured it since
  return run.wantsCeilings() && !of(run.device) && !failed_.contains(run.device.uuid);
}

void CeilingsJob::measure(const DeviceInfo& gpu, Listener listener) {
  giveWay();
  gpu_ = gpu;
  listener_ = std::move(listener);
  asked_ = true;
  emit measuringChanged();
  devices_.open(gpu);
  compiler_.compile(
      {.name = "ceilings.cu", .text = resource("device/ceilings.cu"), .device = gpu},
      [this](const Compilation& compilation) {
        if (compilation.loadable) {
          devices_.measure(gpu_, compilation.image(), std::bind_front(&CeilingsJob::take, this));
        } else {
          take(tl::unexpected(compilation.problem.value_or(
              Problem{Problem::Cause::Machine, "The measuring kernels did not compile: " +
                                                   compilation.diagnostics.value(0).message})));
        }
      });
}

void CeilingsJob::measureWhenIdle(const RunResult& run) {
  if (!isDueFor(run) || busy()) return;
  gpu_ = run.device;
  idle_.start();
}

void CeilingsJob::take(Result<Ceilings> figures) {
  if (figures && figures->measuredAt.isEmpty()) {
    listener_(figures);
    return;
  }
  const Listener listener = std::exchange(listener_, nullptr);
  giveWay();
  if (figures) {
    if (const Result<void> kept = rememberCeilings(gpu_, *figures); !kept)
      figures = tl::unexpected(kept.error());
  }
  known_.remove(gpu_.uuid);
  if (!figures && !asked_) failed_.insert(gpu_.uuid);
  emit measuringChanged();
  listener(figures);
}

void CeilingsJob::cancel() {
  if (asked_ && busy()) giveWay();
}

void CeilingsJob::giveWay() {
  const bool wasMeasuring = measuring();
  idle_.stop();
  compiler_.stop();
  devices_.stop();
  const Listener listener = std::exchange(listener_, nullptr);
  if (wasMeasuring) emit measuringChanged();
  if (listener) listener(machineProblem("Measuring was stopped for other work on the GPU."));
}

}  // namespace kernelpad
