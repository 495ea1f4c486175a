#include "core/jobs/ceilings_job.h"

#include "core/analysis/roofline.h"
#include "core/base/files.h"
#include "core/hardware/arithmetic_units.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad {
namespace {

/// Whether measuring again would give the run a ceiling that `stored` lacks.
bool lacksNeededCeiling(const Ceilings& stored, const RunResult& run) {
  const auto needsMore = [&](const VariantResult& variant) {
    if (variant.workFlops.value_or(0) <= 0) return false;
    const CeilingFigure* figure = ceilingFigureOf(arithmeticOf(run, variant, {}));
    // What is unclear here may be told from the size of the launches, or by the GPU's counters.
    return figure == nullptr ||
           (!(stored.*figure->member) && isMeasurable(figure->member, run.device.capability));
  };
  return !coversAllArithmetic(stored) && std::ranges::any_of(run.variants, needsMore);
}

}  // namespace

void compileCeilingKernels(CompileClient& compiler, const DeviceInfo& gpu,
                           const std::function<void(const Compilation&)>& done) {
  const CompileRequest plain{.name = "ceilings.cu",
                             .text = resource("device/ceilings.cu"),
                             .device = gpu,
                             .compiler = CompilerChoice::Nvrtc};
  if (gpu.capability != kHopper) {
    compiler.compile(plain, done);
    return;
  }
  CompileRequest specific = plain;
  specific.target = kHopperTarget;
  compiler.compile(specific, [&compiler, plain, done](const Compilation& compilation) {
    if (compilation.loadable) {
      done(compilation);
    } else {
      compiler.compile(plain, done);
    }
  });
}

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
  if (!run.wantsCeilings() || failed_.contains(run.device.uuid)) return false;
  const std::optional<Ceilings> stored = of(run.device);
  return !stored || lacksNeededCeiling(*stored, run);
}

void CeilingsJob::measure(const DeviceInfo& gpu, Listener listener) {
  giveWay();
  gpu_ = gpu;
  listener_ = std::move(listener);
  asked_ = true;
  emit measuringChanged();
  devices_.open(gpu);
  compileCeilingKernels(compiler_, gpu, [this](const Compilation& compilation) {
    if (compilation.loadable) {
      devices_.measure(gpu_, compilation.image(), std::bind_front(&CeilingsJob::take, this));
    } else {
      take(tl::unexpected(compilation.problem.value_or(Problem{
          Problem::Cause::Machine,
          "The measuring kernels did not compile: " + compilation.diagnostics.value(0).message})));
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
