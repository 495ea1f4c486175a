#include "ui/state/warp_tracer.h"

#include "core/jobs/simulated_rerun.h"
#include "core/report/phrases.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

WarpTracer::WarpTracer(Context& context) : shown_(context.get<ShownResult>()) {
  connect(&shown_, &ShownResult::runChanged, this, &WarpTracer::followResult);
}

const RunResult* WarpTracer::finishedResult() const {
  const std::optional<RunResult>& result = shown_.document().result();
  return result && !result->busy() ? &*result : nullptr;
}

void WarpTracer::followResult() {
  const RunResult* result = finishedResult();
  const quint64 source = result != nullptr ? result->request.id : 0;
  if (std::exchange(source_, source) == source) return;
  wanted_ = false;

  failure_.clear();
  run_.reset();
  if (simulator_.running()) simulator_.stop();
  if (result != nullptr && result->device.simulated) run_ = *result;
  emit runChanged();
}

const RunResult* WarpTracer::run() const {
  const RunResult* result = finishedResult();
  return run_ && result != nullptr && result->request.id == source_ ? &*run_ : nullptr;
}

const VariantResult* WarpTracer::variant() const {
  if (run() == nullptr || shown_.variant()->calls) return nullptr;
  const auto found =
      std::ranges::find(run_->variants, shown_.variant()->name, &VariantResult::name);
  return found != run_->variants.end() ? &*found : nullptr;
}

QString WarpTracer::refusal() const {
  if (shown_.variant() != nullptr && shown_.variant()->calls)
    return "No warp can be followed in a variant with a call.";
  return failure_;
}

QString WarpTracer::state() const {
  return refusal().isEmpty() && wanted_ ? "Running the file in the simulator, at its small size…"
                                        : refusal();
}

void WarpTracer::want() {
  followResult();
  if (source_ == 0 || run_ || std::exchange(wanted_, true)) return;
  const auto take = [this](const Result<RunResult>& run) {
    if (!run) failure_ = phrases::problem(run.error());
    if (run) run_ = *run;
    emit runChanged();
  };
  const auto isCurrent = [this, source = source_] { return source == source_; };
  rerunInSimulator(compiler_, simulator_, shown_.document().resultText().source,
                   finishedResult()->request.settings, isCurrent, take);
}

}  // namespace kernelpad::ui
