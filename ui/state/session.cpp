#include "ui/state/session.h"

#include "core/hardware/sim_info.h"
#include "core/hardware/toolchain.h"
#include "core/report/phrases.h"
#include "ui/kit/preferences.h"

namespace kernelpad::ui {
namespace {

// Long enough to join the edits of one command, and short enough to go unnoticed.
constexpr std::chrono::milliseconds kTypingPause{15};

QString whyNotRun(const Compilation& compilation) {
  if (compilation.problem) return phrases::problem(*compilation.problem);
  if (compilation.whyNotRunnable) return phrases::problem(*compilation.whyNotRunnable);
  return "The file has errors, so nothing was run.";
}

}  // namespace

Session::Session() {
  connect(&Preferences::instance(), &Preferences::includeFoldersChanged, this,
          &Session::scheduleCompile);
  connect(&history_, &HistoryKeeper::notice, this, &Session::notice);
  connect(&history_, &HistoryKeeper::changed, this, [this] {
    // A run may be waiting for its baseline.
    runWanted_ != Wish::None && !compiling_ && document_ ? runIfWanted() : emit changed();
  });
  connect(&ceilings_, &CeilingsKeeper::changed, this, &Session::changed);
  connect(&machines_, &MachineRoster::notice, this, &Session::notice);
  connect(&machines_, &MachineRoster::changed, this, &Session::changed);
  connect(&machines_, &MachineRoster::devicesChanged, this, [this] {
    if (!devices_.isEmpty()) listDevices();
  });
  pause_.setSingleShot(true);
  pause_.setTimerType(Qt::PreciseTimer);
  pause_.setInterval(kTypingPause);
  followUp_.setSingleShot(true);
  followUp_.setInterval(100);
  followUp_.callOnTimeout(this, [this] {
    if (!compiling_) compile(CompileGoal::Diagnostics);
  });
  pause_.callOnTimeout(this, [this] { compile(CompileGoal::Diagnostics); });
}

void Session::surveyMachine() {
  stop();
  compileClient_.stop();
  deviceClient_.stop();
  report_.reset();
  nvml_.reset();
  monitorClient_.survey([this](const MonitorSurvey& nvml) {
    monitorClient_.stop();
    nvml_ = nvml;
    if (!report_) return;
    report_ = examineMachine(driver_, compilers_, nvml_);
    emit surveyed();
  });
  struct Found {
    std::optional<DriverSurvey> driver;
    std::optional<Result<CompilerSurvey>> compilers;
  };
  const auto found = std::make_shared<Found>();
  deviceClient_.survey({}, true, [this, found](const DriverSurvey& driver) {
    found->driver = driver;
    if (found->compilers) onSurveyed(driver, *found->compilers);
  });
  compileClient_.survey([this, found](const Result<CompilerSurvey>& compilers) {
    found->compilers = compilers;
    if (found->driver) onSurveyed(*found->driver, compilers);
  });
  emit changed();
}

void Session::onSurveyed(const DriverSurvey& driver, const Result<CompilerSurvey>& compilers) {
  // Even with no context it holds a little GPU memory, and keeps a laptop's GPU awake.
  deviceClient_.stop();
  driver_ = driver;
  compilers_ = compilers;
  report_ = examineMachine(driver, compilers, nvml_);
  targets_ = compilers ? targetNames(compilers->compilers) : QStringList();
  if (!targets_.contains(target_)) target_.clear();
  listDevices();
  scheduleCompile();
}

void Session::listDevices() {
  devices_ = driver_.gpus + QList{simulatorInfo()} + machines_.devices();
  std::ranges::stable_partition(devices_, std::not_fn(&DeviceInfo::simulated));
  const auto kept = std::ranges::find(devices_, device_.key(), &DeviceInfo::key);
  const bool gone = kept == devices_.end();
  auto best = std::ranges::find(devices_, chosenDeviceKey_, &DeviceInfo::key);
  if (best == devices_.end()) best = gone || device_.simulated ? devices_.begin() : kept;
  const bool busy = running() || !claim_.isEmpty();
  const DeviceInfo before = std::exchange(device_, busy && !gone ? *kept : *best);
  if (gone && !before.id.isEmpty()) stop();
  emit surveyed();
  const bool moved = before.key() != device_.key() || before.name != device_.name;
  if (moved && !before.id.isEmpty()) emit notice("Kernels now run on: " + device_.title() + '.');
  moved || before.driverVersion != device_.driverVersion ? scheduleCompile() : emit changed();
}

QList<Card> Session::cards() const {
  if (devices_.isEmpty()) return {};
  QList<Card> cards =
      cardsOf(driver_.gpus + QList{simulatorInfo()}, nvml_.value_or(MonitorSurvey()));
  const Card simulator = cards.takeLast();
  return cards << machines_.cards() << simulator;
}

void Session::setDocument(Document* document) {
  if (document_) document_->disconnect(this);
  document_ = document;
  connect(document, &Document::edited, this, &Session::onInputChanged);
  connect(document, &Document::renamed, this, [this](const QString& before) {
    if (QFileInfo(before).isRelative()) history_.rename(before, document_->name());
    scheduleCompile();
  });
  connect(document, &Document::outcomeChanged, this, &Session::changed);
  runWanted_ = Wish::None;
  scheduleCompile();
}

void Session::setDevice(const QString& key) {
  const auto chosen = std::ranges::find(devices_, key, &DeviceInfo::key);
  chosenDeviceKey_ = key;
  if (chosen == devices_.end() || key == device_.key()) return;
  stop();
  device_ = *chosen;
  onInputChanged();
}

void Session::setTarget(const QString& target) {
  target_ = target;
  onInputChanged();
}

void Session::setSettings(const RunSettings& settings) {
  settings_ = settings;
  live_ ? onInputChanged() : emit changed();
}

void Session::setLive(bool live) {
  live_ = live;
  // Only Run itself puts lines into the user's text.
  const bool bare = document_ && document_->compilation() && document_->compilation()->bare;
  if (live && !bare) run();
  if (!live && runWanted_ == Wish::IfItCompiles) runWanted_ = Wish::None;
}

void Session::onInputChanged() {
  if (live_ && runWanted_ == Wish::None) runWanted_ = Wish::IfItCompiles;
  scheduleCompile();
  prepareDevice();  // someone who edits is about to run
}

void Session::prepareDevice() {
  if (report_ && claim_.isEmpty()) deviceClient_.open(device_);
}

void Session::scheduleCompile() {
  if (document_) history_.follow(document_->historyKey(), document_->name(), device_);
  ++generation_;
  compileMilliseconds_.reset();
  compiling_ = true;
  refusal_.clear();
  pause_.start();
  emit changed();
}

CompileRequest Session::compileRequest(CompileGoal goal) const {
  return {.name = document_->name(),
          .text = document_->utf8(),
          .device = device_,
          .target = target_,
          .includeFolders = document_->includeFolders(),
          .goal = goal,
          .line = document_->caret().line};
}

void Session::askOccupancy(const OccupancyQuestion& question,
                           std::function<void(const Result<DriverOccupancy>&)> done) {
  deviceClient_.askOccupancy(device_, question, std::move(done));
}

void Session::compile(CompileGoal goal) {
  if (!document_ || !report_) return;
  compileClient_.compile(
      compileRequest(goal), [this, goal, asked = generation_](Compilation compilation) {
        if (asked != generation_ || !document_) return;
        compilation.milliseconds = compileMilliseconds_.value_or(compilation.milliseconds);
        if (!compilation.problem) compileMilliseconds_ = compilation.milliseconds;
        if (compilation.launchesPending) followUp_.start();
        compiling_ = goal != CompileGoal::Program && runWanted_ != Wish::None && compilation.ok();
        if (compiling_) compile(CompileGoal::Program);
        document_->setCompilation(compilation, device_);
        if (!compiling_) runIfWanted();
      });
}

void Session::run() {
  // NVRTC may have been installed since, as the message said to.
  if (report_ && targets_.isEmpty()) surveyMachine();
  runWanted_ = Wish::Asked;
  if (!std::exchange(compiling_, true)) compile(CompileGoal::Program);
  // Live never does this, or it would try a failing login at every key.
  machines_.connectTo(device_.machine);
  prepareDevice();
  emit changed();
}

void Session::start(const Program& program) {
  if (deviceClient_.running() && runner_ != document_) deviceClient_.stop();
  ceilings_.giveWay();
  runner_ = document_;
  RunRequest request{.program = program, .settings = settings_, .secondPass = !scrubbing_};
  const std::optional<Baseline> lastTry = document_->lastTryBefore(program, device_);
  if (!scrubbing_) request.baseline = history_.pinned() != nullptr ? history_.baseline() : lastTry;
  deviceClient_.run(
      device_, request,
      [this, text = document_->snapshot(compileRequest(CompileGoal::Program)),
       title = document_->title(), key = document_->historyKey()](const RunResult& result) {
        if (!result.device.simulated) emit ranOnGpu(result, title);
        if (!result.busy()) onRunEnded(result, text.source, runner_ ? runner_->historyKey() : key);
        if (runner_) runner_->setRun(result, text);
        if (runner_ != document_) emit changed();
      });
}

void Session::onRunEnded(const RunResult& result, const CompileRequest& source,
                         const QString& historyKey) {
  if (!scrubbing_ && !result.variants.isEmpty())
    history_.add(historyKey,
                 {source, result.request.settings, result.variants, result.unfinished()});
  if (result.stage != RunStage::Finished || result.problem) return;
  ceilings_.provideFor(result);
  // A fault ends the worker, and the next run should not wait for a new one.
  deviceClient_.open(device_);
}

QList<Assessment> Session::assessments() const {
  if (!document_ || !document_->result() || document_->result()->device.simulated) return {};
  const RunResult& run = *document_->result();
  return assess(run, occupanciesOf(document_->resultText().compilation, run.device),
                ceilings_.of(run.device));
}

const StoredRun* Session::recordedTimes() const {
  if (!document_ || !document_->resultIsCurrent() || !document_->result()->device.simulated)
    return nullptr;
  return library_.recordedFor(document_->resultText().codeDigest);
}

void Session::setClaim(const QString& sentence) {
  if (!sentence.isEmpty()) {
    runWanted_ = Wish::None;
    deviceClient_.stop();
    ceilings_.giveWay();
  }
  claim_ = sentence;
  refusal_.clear();
  emit changed();
}

void Session::setScrubbing(bool scrubbing) {
  scrubbing_ = scrubbing;
  if (!scrubbing && live_) onInputChanged();
}

void Session::runIfWanted() {
  const Compilation& compilation = *document_->compilation();
  if (compilation.program && !device_.simulated && !history_.knowsBaseline()) {
    emit changed();
    return;
  }
  const Wish wish = std::exchange(runWanted_, Wish::None);
  if (!claim_.isEmpty()) {
    if (wish == Wish::Asked) refusal_ = claim_ + " Stop that to run the file.";
  } else if (wish != Wish::None && compilation.program) {
    start(*compilation.program);
  } else if (wish == Wish::Asked && compilation.proposal) {
    adopt(*compilation.proposal);
  } else if (wish == Wish::Asked) {
    refusal_ = whyNotRun(compilation);
  }
  emit changed();
}

void Session::adopt(const Proposal& proposal) {
  document_->apply({{proposal.line, 1, 0, proposal.lines.join('\n') + "\n\n"}});
  document_->moveCaretTo({proposal.line + static_cast<int>(proposal.lines.size()) - 1});
  runWanted_ = Wish::Asked;
  emit notice("The new //> lines are a guess at how to run " + proposal.kernel +
              ". Correct them, or undo.");
}

void Session::stop() {
  // Nothing else wants that place in the queue.
  if ((running() || !claim_.isEmpty()) && !waitingFor(device_).isEmpty())
    Link::named(device_.machine)->close();
  runWanted_ = Wish::None;
  if (deviceClient_.running()) deviceClient_.stop();
  emit stopWanted();
  emit changed();
}

}  // namespace kernelpad::ui
