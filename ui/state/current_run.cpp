#include "ui/state/current_run.h"

#include "core/jobs/permission.h"
#include "core/report/phrases.h"
#include "ui/state/chosen_device.h"
#include "ui/state/current_compile.h"
#include "ui/state/documents.h"
#include "ui/state/hardware.h"
#include "ui/state/history_keeper.h"
#include "ui/state/trust_request.h"
#include "ui/state/trusted_folders.h"

namespace kernelpad::ui {

CurrentRun::CurrentRun(Context& context)
    : workbench_(context.get<Workbench>()),
      machines_(context.get<MachineRoster>()),
      hardware_(context.get<Hardware>()),
      compile_(context.get<CurrentCompile>()),
      history_(context.get<HistoryKeeper>()),
      lease_(context.get<DeviceLease>()),
      job_(context.get<CompileClient>(), lease_) {
  connect(&compile_, &CurrentCompile::outdated, this, &CurrentRun::onOutdated);
  connect(&compile_, &CurrentCompile::caughtUp, this, &CurrentRun::startIfDue);
  connect(&history_, &HistoryKeeper::pinnedChanged, this, [this] {
    checkBaseline();
    startIfDue();
  });

  connect(&TrustedFolders::instance(), &TrustedFolders::changed, this, [this] {
    if (!awaitsTrust() || !settings().hostCode) return;
    refusal_.clear();
    run();
  });

  const auto* documents = &context.get<Documents>();
  connect(documents, &Documents::edited, this, &CurrentRun::onInputChanged);
  connect(documents, &Documents::currentChanged, this, &CurrentRun::withdraw);
  connect(documents, &Documents::closed, this,
          [this](const Document* document) { lastTries_.remove(document); });

  auto* chosen = &context.get<ChosenDevice>();
  connect(chosen, &ChosenDevice::aboutToLeave, this, &CurrentRun::stop);
  connect(chosen, &ChosenDevice::deviceChanged, this, &CurrentRun::checkBaseline);
  connect(chosen, &ChosenDevice::chosenByUser, this, &CurrentRun::onInputChanged);
  connect(this, &CurrentRun::activityChanged, chosen,
          [this, chosen] { chosen->setInUse(running() || !lease_.claimant().isEmpty()); });

  connect(&machines_, &MachineRoster::linksChanged, this, &CurrentRun::noteActivity);
  connect(&hardware_, &Hardware::surveyStarted, this, [this] {
    stop();
    lease_.client().stop();
  });
  connect(&lease_, &DeviceLease::claimantChanged, this, [this] {
    refusal_.clear();
    if (!lease_.claimant().isEmpty()) withdraw();
    noteActivity();
  });
}

bool CurrentRun::running() const {
  return waiting_ == Request::Asked || (started_ == Request::Asked && job_.preparing()) ||
         lease_.client().running();
}

bool CurrentRun::preparing() const {
  return compile_.compiling() || waiting_ != Request::None || job_.preparing();
}

QString CurrentRun::obstacle() const {
  return lease_.claimant().isEmpty() && running() ? waitingFor(compile_.device())
                                                  : lease_.claimant();
}

void CurrentRun::noteActivity() {
  const std::tuple now(running(), deviceBusy(), refusal_, obstacle());
  if (std::exchange(activity_, now) != now) emit activityChanged();
  if (std::exchange(wasImminent_, imminent()) != imminent()) emit imminentChanged();
}

RunSettings CurrentRun::settings() const {
  RunSettings settings = settings_;
  settings.hostCode = TrustedFolders::trusts(compile_.document().name());
  return settings;
}

void CurrentRun::setSettings(const RunSettings& settings) {
  settings_ = settings;
  emit settingsChanged();
  if (live_) onInputChanged();
}

void CurrentRun::setLive(bool live) {
  live_ = live;
  // Only Run itself puts lines into the user's text.
  const std::optional<Compilation>& compilation = compile_.document().compilation();
  if (live && !(compilation && compilation->bare)) run();
  if (!live && started_ != Request::Asked && waiting_ != Request::Asked) withdraw();
  if (!live && waiting_ == Request::IfItCompiles) waiting_ = Request::None;
}

void CurrentRun::setScrubbing(bool scrubbing) {
  scrubbing_ = scrubbing;
  if (!scrubbing && live_) onInputChanged();
  noteActivity();
}

void CurrentRun::onOutdated() {
  if (job_.preparing()) waiting_ = std::max(waiting_, started_);
  job_.withdraw();
  refusal_.clear();
  noteActivity();
}

void CurrentRun::onInputChanged() {
  if (live_) waiting_ = std::max(waiting_, Request::IfItCompiles);
  if (hardware_.report()) lease_.prepare(compile_.device());  // someone who edits is about to run
  startIfDue();
}

void CurrentRun::runUnasked() {
  waiting_ = std::max(waiting_, Request::IfItCompiles);
  onInputChanged();
}

void CurrentRun::runSustained(double seconds) {
  sustainedSeconds_ = seconds;
  // NVRTC may have been installed since, as the message said to.
  if (hardware_.report() && hardware_.targets().isEmpty()) hardware_.survey();
  waiting_ = Request::Asked;
  // Live never does this, or it would try a failing login at every key.
  machines_.connectTo(compile_.device().machine);
  if (hardware_.report()) lease_.prepare(compile_.device());
  startIfDue();
  noteActivity();
}

void CurrentRun::startIfDue() {
  if (waiting_ == Request::None || compile_.compiling() || !history_.knowsPinned()) return;
  Document& document = compile_.document();
  const Request request = std::exchange(waiting_, Request::None);
  if (request == Request::IfItCompiles && !document.compilation()->ok()) return;
  started_ = job_.preparing() ? std::max(started_, request) : request;
  std::shared_ptr<LastTry>& lastTry = lastTries_[&document];
  if (!lastTry) lastTry = std::make_shared<LastTry>();
  RunSettings settings = this->settings();
  if (started_ == Request::Asked) settings.sustainedSeconds = sustainedSeconds_;
  compile_.holdBack();
  job_.start({.source = compile_.request(CompileGoal::Program),
              .settings = settings,
              .use = scrubbing_ ? RunOrder::Use::Scrubbing : RunOrder::Use::Editing,
              .pinned = history_.pinnedRun(),
              .lastTry = lastTry},
             listenerFor(document));
  noteActivity();
}

RunJob::Listener CurrentRun::listenerFor(Document& document) {
  // The run goes on, and is stored, even if its tab is closed.
  const QPointer<Document> owner(&document);
  const auto text = std::make_shared<Document::Snapshot>();
  const auto compiled = [this, owner, text](const RunReport& report) {
    compile_.take(report.compilation);
    if (awaitsTrust()) refusal_.clear();
    *text = owner->snapshot(report.source);
    // A run that is merely replaced hears no more, and its document would wait for ever.
    if (report.compilation.program && std::exchange(runner_, owner) != owner &&
        lease_.client().running())
      lease_.client().stop();
  };
  const auto ran = [this, owner, text, title = document.title(), key = document.historyKey(),
                    stored = !scrubbing_](const RunReport& report) {
    const RunResult& step = *report.run;
    if (!step.device.simulated) emit ranOnGpu(step, title);
    if (stored && !step.busy() && !step.variants.isEmpty())
      history_.add(owner ? owner->historyKey() : key, step.request.id,
                   {report.source, step.request.settings, step.variants, step.unfinished()});
    if (owner) owner->setRun(step, *text);
    noteActivity();
  };
  return {compiled, ran,
          [this](const RunReport& report, const std::optional<Problem>& problem) {
            awaitsTrust_ = problem && problem->lacksPermission;
            if (started_ == Request::Asked || awaitsTrust_) refuse(report.compilation, problem);
            noteActivity();
          },
          std::bind_front(&CurrentRun::noteBaselineProblem, this)};
}

void CurrentRun::refuse(const Compilation& compilation, const std::optional<Problem>& problem) {
  if (const std::optional<Proposal>& proposal = compilation.proposal;
      proposal && lease_.claimant().isEmpty()) {
    Document& document = compile_.document();
    waiting_ = Request::Asked;
    document.apply({{proposal->line, 1, 0, proposal->lines.join('\n') + "\n\n"}});
    document.moveCaretTo({proposal->line + static_cast<int>(proposal->lines.size()) - 1});
    workbench_.notify("The new //> lines are a guess at how to run " + proposal->kernel +
                      ". Correct them, or undo.");
  } else if (const std::optional<Problem>& why =
                 compilation.problem ? compilation.problem : problem) {
    refusal_ =
        awaitsTrust_ ? trustRequest(*why, compile_.document().name()) : phrases::problem(*why);
  } else {
    refusal_ = "The file has errors, so nothing was run.";
  }
}

void CurrentRun::withdraw() {
  if (job_.preparing()) compile_.resume();
  job_.withdraw();
  waiting_ = Request::None;
  noteActivity();
}

void CurrentRun::stop() {
  emit stopping();
  // Nothing else wants that place in the queue.
  const DeviceInfo device = compile_.device();
  if ((running() || !lease_.claimant().isEmpty()) && !waitingFor(device).isEmpty())
    Link::named(device.machine)->close();
  withdraw();
  lease_.stop();
  noteActivity();
}

void CurrentRun::checkBaseline() {
  baselineTrouble_.clear();
  emit baselineChanged();
  if (!history_.pinnedRun() || !hardware_.report()) return;
  job_.prepareBaseline(*history_.pinnedRun(), compile_.request(CompileGoal::Program),
                       [this](const Result<void>& usable) {
                         if (!usable) noteBaselineProblem(usable.error());
                       });
}

void CurrentRun::noteBaselineProblem(const Problem& problem) {
  baselineTrouble_ = "The baseline cannot be run. " + problem.message;
  emit baselineChanged();
}

QString CurrentRun::baselineTrouble() const {
  return history_.trouble().isEmpty() ? baselineTrouble_ : history_.trouble();
}

}  // namespace kernelpad::ui
