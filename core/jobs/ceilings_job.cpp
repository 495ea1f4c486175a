#include "core/jobs/ceilings_job.h"

#include "core/analysis/roofline.h"
#include "core/base/files.h"
#include "core/base/units.h"
#include "core/hardware/arithmetic_units.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

/// Measuring takes seconds, so runs do not start it again sooner than these.
constexpr auto kPauseAfterSpoilt = 10min;
constexpr auto kPauseBeforeDoubt = 1h;

/// A clock that was set back must not make a pause last for ever.
bool isWithin(std::chrono::seconds pause, const QDateTime& time) {
  return time.isValid() && std::abs(time.secsTo(QDateTime::currentDateTimeUtc())) < pause.count();
}

/// Mostly the work line is to blame, but the card may have been slower when it was measured.
bool passesACeiling(const RunResult& run, const Ceilings& stored) {
  return std::ranges::any_of(run.variants, [&](const VariantResult& variant) {
    return !variant.failed() && variant.timing &&
           placementOf(run, variant, arithmeticOf(run, variant, {}), stored).isOverRoof();
  });
}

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

const CeilingsJob::Stored& CeilingsJob::storedFor(const DeviceInfo& gpu) const {
  if (!known_.contains(gpu.uuid))
    known_[gpu.uuid] = {rememberedCeilings(gpu), spoiltMeasuring(gpu)};
  return known_[gpu.uuid];
}

std::optional<Ceilings> CeilingsJob::of(const DeviceInfo& gpu) const {
  return storedFor(gpu).ceilings;
}

QString CeilingsJob::whyDropped(const DeviceInfo& gpu) const {
  const Stored& stored = storedFor(gpu);
  if (!stored.spoiltAt) return {};
  return QString(
             "This card's ceilings could not be measured%1, because another process was using it.")
      .arg(stored.ceilings ? " again" : "");
}

bool CeilingsJob::isDueFor(const RunResult& run) {
  known_.remove(run.device.uuid);  // another process may have measured it since
  if (!run.wantsCeilings() || failed_.contains(run.device.uuid)) return false;
  const auto& [stored, spoiltAt] = storedFor(run.device);
  if (spoiltAt && isWithin(kPauseAfterSpoilt, *spoiltAt)) return false;
  if (!stored || lacksNeededCeiling(*stored, run)) return true;
  return passesACeiling(run, *stored) &&
         !isWithin(kPauseBeforeDoubt, QDateTime::fromString(stored->measuredAt, Qt::ISODate));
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

void CeilingsJob::take(const Result<Ceilings>& figures) {
  if (!figures) {
    finish(figures);
  } else if (showsTimeSlicing(*figures)) {
    drop(": an empty kernel took " + units::duration(figures->launchMicroseconds.value_or(0)));
  } else if (figures->measuredAt.isEmpty()) {
    listener_(figures);
  } else {
    devices_.askWhetherShared([this, whole = *figures](bool shared) {
      if (shared) {
        drop({});
      } else {
        finish(rememberCeilings(gpu_, whole).map([&] { return whole; }));
      }
    });
  }
}

void CeilingsJob::drop(const QString& sign) {
  const bool paused = rememberSpoiltMeasuring(gpu_, QDateTime::currentDateTimeUtc()).has_value();
  finish(machineProblem(
             "The ceilings were not kept, because another process was using the GPU" + sign + '.',
             "Measure again when the GPU is free."),
         paused);
}

void CeilingsJob::finish(const Result<Ceilings>& figures, bool mayRetry) {
  const Listener listener = std::exchange(listener_, nullptr);
  giveWay();
  known_.remove(gpu_.uuid);
  if (!figures && !asked_ && !mayRetry) failed_.insert(gpu_.uuid);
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
