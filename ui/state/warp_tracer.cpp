#include "ui/state/warp_tracer.h"

#include "core/hardware/sim_info.h"
#include "core/report/phrases.h"

namespace kernelpad::ui {

WarpTracer::WarpTracer(const Session& session) : session_(session) {
  connect(&session, &Session::changed, this, &WarpTracer::followSession);
}

const RunResult* WarpTracer::finishedResult() const {
  const Document* document = session_.document();
  return document != nullptr && document->result() && !document->result()->busy()
             ? &*document->result()
             : nullptr;
}

void WarpTracer::followSession() {
  const RunResult* result = finishedResult();
  const quint64 source = result != nullptr ? result->request.id : 0;
  if (std::exchange(source_, source) == source) return;
  wanted_ = false;
  failure_.clear();
  run_.reset();
  if (simulator_.running()) simulator_.stop();
  if (result != nullptr && result->device.simulated) run_ = *result;
  emit changed();
}

const RunResult* WarpTracer::run() const {
  const RunResult* result = finishedResult();
  return run_ && result != nullptr && result->request.id == source_ ? &*run_ : nullptr;
}

QString WarpTracer::state() const {
  if (!failure_.isEmpty()) return failure_;
  if (wanted_) return "Running the file in the simulator, at its small size…";
  return session_.running() ? "Running…"
                            : "After a run, step through any warp here and watch it touch memory.";
}

void WarpTracer::want() {
  followSession();
  if (source_ == 0 || run_ || std::exchange(wanted_, true)) return;
  CompileRequest request = session_.document()->resultText().source;
  request.device = simulatorInfo();
  request.target.clear();
  const RunSettings settings = finishedResult()->request.settings;
  compiler_.compile(request, [this, settings, source = source_](const Compilation& compilation) {
    if (source != source_) return;
    if (!compilation.program) {
      failure_ = "It does not compile for the simulator. " + whyNoProgram(compilation).message;
      emit changed();
      return;
    }
    simulator_.run(simulatorInfo(),
                   {.program = *compilation.program, .settings = settings, .secondPass = false},
                   [this, source](const RunResult& run) {
                     if (run.busy() || source != source_) return;
                     if (run.problem) failure_ = phrases::problem(*run.problem);
                     if (!run.problem) run_ = run;
                     emit changed();
                   });
  });
}

void WarpTracer::trace(const TraceQuery& query,
                       const std::function<void(const Result<WarpTrace>&)>& done) {
  if (run() == nullptr) return;
  simulator_.trace(*run_, query, [this, done, source = source_](const Result<WarpTrace>& answer) {
    if (source == source_) done(answer);
  });
}

}  // namespace kernelpad::ui
