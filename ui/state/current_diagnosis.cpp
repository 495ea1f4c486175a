#include "ui/state/current_diagnosis.h"

#include "ui/state/chosen_device.h"
#include "ui/state/current_run.h"
#include "ui/state/history_keeper.h"
#include "ui/state/shown_result.h"

namespace kernelpad::ui {

CurrentDiagnosis::CurrentDiagnosis(Context& context)
    : shown_(context.get<ShownResult>()),
      run_(context.get<CurrentRun>()),
      history_(context.get<HistoryKeeper>()),
      chosen_(context.get<ChosenDevice>()),
      lease_(context.get<DeviceLease>()),
      job_(lease_) {
  constexpr auto kReconsider = &CurrentDiagnosis::reconsider;
  connectAll(&shown_, {&ShownResult::variantChanged, &ShownResult::outdated}, this, kReconsider);
  connectAll(&run_, {&CurrentRun::activityChanged, &CurrentRun::imminentChanged}, this,
             kReconsider);
  connect(&chosen_, &ChosenDevice::deviceChanged, this, kReconsider);
  connect(&run_, &CurrentRun::stopping, this, [this] {
    if (collecting()) stopped_ = started_;
    reconsider();
  });
}

Document& CurrentDiagnosis::document() const { return shown_.document(); }

const VariantResult* CurrentDiagnosis::variant() const { return shown_.variant(); }

void CurrentDiagnosis::choose(const QString& name) { shown_.choose(name); }

const Diagnosis* CurrentDiagnosis::diagnosis() const {
  const VariantResult* shown = variant();
  return shown != nullptr && shown->diagnosis && !shown->calls ? &*shown->diagnosis : nullptr;
}

quint64 CurrentDiagnosis::runId() const {
  const std::optional<RunResult>& result = document().result();
  return result ? result->request.id : 0;
}

std::optional<CurrentDiagnosis::State> CurrentDiagnosis::hindrance() const {
  const std::optional<RunResult>& result = document().result();
  if (run_.running() || run_.imminent()) return State::Waiting;
  if (!result) return State::NoResult;
  if (!document().resultIsCurrent()) return State::Outdated;
  if (result->request.id == ended_ || !DiagnosisJob::isDue(*result)) return State::Impossible;
  if (!lease_.claimant().isEmpty()) return State::Waiting;
  if (result->device.key() != chosen_.device().key()) return State::Elsewhere;
  if (result->request.id == stopped_) return State::Stopped;
  return std::nullopt;
}

CurrentDiagnosis::State CurrentDiagnosis::state() const {
  const VariantResult* shown = variant();
  if (shown != nullptr && document().resultIsCurrent() && !run_.running()) {
    if (shown->calls) return State::Impossible;
    if (shown->diagnosis && shown->diagnosis->finished) return State::Whole;
    if (!shown->ranToItsEnd()) return State::Impossible;
  }
  return hindrance().value_or(State::Collecting);
}

bool CurrentDiagnosis::underWay() const {
  return !panes_.isEmpty() && (state() == State::Waiting || state() == State::Collecting);
}

void CurrentDiagnosis::setWanted(const QObject* pane, bool wanted) {
  if (wanted == panes_.contains(pane)) return;
  if (wanted) {
    panes_.insert(pane);
  } else {
    panes_.remove(pane);
  }
  settling_.start();
}

void CurrentDiagnosis::resume() {
  stopped_ = 0;
  reconsider();
}

void CurrentDiagnosis::reconsider() {
  if (collecting() && (started_ != runId() || hindrance())) job_.cancel();
  if (!panes_.isEmpty()) settling_.start();
  emit changed();
}

void CurrentDiagnosis::settle() {
  if (collecting() && panes_.isEmpty()) {
    job_.cancel();
  } else if (!collecting() && !panes_.isEmpty() && !hindrance()) {
    start();
  }
  emit changed();
}

void CurrentDiagnosis::start() {
  started_ = runId();
  // The document is the current one for as long as the job runs.
  job_.start(shown_.report(), variant()->name, [this](const RunResult& run, bool finished) {
    const std::optional<RunResult>& before = document().result();
    if (before && wholeDiagnosesIn(run.variants) > wholeDiagnosesIn(before->variants))
      history_.addDiagnoses(document().historyKey(), run);
    if (finished) ended_ = started_;
    document().takeDiagnoses(run);
    emit changed();
  });
}

}  // namespace kernelpad::ui
