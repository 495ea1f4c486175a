#include "ui/state/warp_tracer.h"

#include "core/jobs/simulated_rerun.h"
#include "core/report/phrases.h"
#include "core/report/warp_text.h"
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
  postponed_ = nullptr;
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

QString WarpTracer::state() const {
  if (shown_.variant() != nullptr && shown_.variant()->calls)
    return "No warp can be followed in a variant with a call.";
  if (!failure_.isEmpty()) return failure_;
  if (wanted_) return "Running the file in the simulator, at its small size…";
  return {};
}

void WarpTracer::want() {
  followResult();
  if (source_ == 0 || run_ || std::exchange(wanted_, true)) return;
  const auto take = [this](const Result<RunResult>& run) {
    if (!run) failure_ = phrases::problem(run.error());
    if (run) run_ = *run;
    emit runChanged();
    if (run_ && postponed_) std::exchange(postponed_, nullptr)();
  };
  const auto isCurrent = [this, source = source_] { return source == source_; };
  rerunInSimulator(compiler_, simulator_, shown_.document().resultText().source,
                   finishedResult()->request.settings, isCurrent, take);
}

void WarpTracer::trace(const TraceQuery& query,
                       const std::function<void(const Result<WarpTrace>&)>& done) {
  if (run() == nullptr) return;
  simulator_.trace(*run_, query, [this, done, source = source_](const Result<WarpTrace>& answer) {
    if (source == source_) done(answer);
  });
}

void WarpTracer::findWriter(const BufferInfo& buffer, qint64 element,
                            const std::function<void(const QString&)>& done) {
  want();
  if (run() == nullptr) {
    postponed_ = [=, this] { findWriter(buffer, element, done); };
    return;
  }
  const QString name = BufferCheck{buffer.name, buffer.dimensions}.elementName(element);
  const auto own = std::ranges::find(run_->buffers, buffer.name, &BufferInfo::name);
  if (own == run_->buffers.end() || own->dimensions != buffer.dimensions) {
    done("Only the simulator knows who wrote " + name +
         ", and it has another size there. Choose it as the device.");
    return;
  }
  const auto take = [this, name, done,
                     asked = shown_.variant()->name](const Result<WarpTrace>& found) {
    if (!found || !found->writer) {
      done(found ? "No thread wrote " + name + '.' : found.error().message);
      return;
    }
    const TracedLaunch& launch = found->launches[found->place.launch];
    const QString sentence =
        QString("%1 was last written by thread %2 of block %3, on line %4.")
            .arg(name,
                 phrases::index(*found->place.warp * kLanesInWarp + *found->writer, launch.block),
                 phrases::index(found->place.block, launch.grid),
                 QString::number(found->steps[found->sought - found->first].line));
    if (variant() != nullptr && variant()->name == asked) emit writerFound(*found, sentence);
    done(sentence);
  };
  emit traceDropped();
  trace({.variant = shown_.variant()->name,
         .seek = TraceQuery::Seek::Writer,
         .buffer = buffer.name,
         .element = element},
        take);
}

}  // namespace kernelpad::ui
