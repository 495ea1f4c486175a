#include "ui/state/monitor_feed.h"

#include <QDateTime>

namespace kernelpad::ui {

using namespace std::chrono_literals;

MonitorFeed::MonitorFeed(MachineRoster& machines) : machines_(machines) {
  connect(&machines, &MachineRoster::linksChanged, this, &MonitorFeed::followMachines,
          Qt::QueuedConnection);
  clock_.setInterval(1s);
  clock_.setTimerType(Qt::PreciseTimer);
  clock_.callOnTimeout(this, &MonitorFeed::ask);
}

void MonitorFeed::setReading(Reader reader, bool reading) {
  if (reading) {
    readers_.insert(reader);
  } else {
    readers_.remove(reader);
  }
  processesDue_ = true;
  adapt();
}

bool MonitorFeed::isWatched() const {
  return readers_.contains(Reader::Page) || readers_.contains(Reader::Compact) || recording_;
}

void MonitorFeed::adapt() {
  // A machine that has never had a GPU is looked at again only for someone who is watching.
  const bool hopeless = problem_ && history_.gpus().isEmpty() && remotes_.empty();
  machines_.setWatched(isWatched());
  if (!isWatched() && (readers_.isEmpty() || hopeless)) {
    clock_.stop();
    client_.stop();
    for (auto& [name, client] : remotes_) client.stop();
  } else if (!clock_.isActive()) {
    clock_.start();
    ask();
  }
}

void MonitorFeed::retry() {
  retry_ = {};
  ask();
}

void MonitorFeed::noteRun(const RunResult& run, const QString& title) {
  run_ = {run.device.uuid, title, run.busy()};
}

std::optional<Problem> MonitorFeed::problem() const {
  const auto isRemote = [](const GpuHistory& gpu) { return !gpu.latest().machine.isEmpty(); };
  const bool allElsewhere =
      !history_.gpus().isEmpty() && std::ranges::all_of(history_.gpus(), isRemote);
  return allElsewhere ? std::nullopt : problem_;
}

QStringList MonitorFeed::absentMachines() const {
  QStringList names;
  for (const GpuHistory& gpu : history_.gpus()) {
    const QString& name = gpu.latest().machine;
    if (!name.isEmpty() && !remotes_.contains(name)) names.append(name);
  }
  names.removeDuplicates();
  return names;
}

void MonitorFeed::connectAbsentMachines() {
  for (const QString& name : absentMachines()) machines_.connectTo(name);
}

void MonitorFeed::followMachines() {
  const QStringList names = machines_.connectedNames();
  std::erase_if(remotes_, [&](const auto& remote) { return !names.contains(remote.first); });
  for (const QString& name : names) remotes_[name].moveTo(name);
  adapt();
}

void MonitorFeed::ask() {
  // A slow machine gets a gap, and holds up no other.
  if (!round_.empty()) publish();
  if (!clock_.isActive()) return;
  const bool costly = !(run_ && run_->busy);
  const bool showsProcesses = readers_.intersects({Reader::Page, Reader::Compact, Reader::Alerts});
  const SampleRequest request{.detail = costly && (readers_.contains(Reader::Page) || recording_),
                              .processes = costly && showsProcesses && processesDue_,
                              .mayRest = !isWatched()};
  processesDue_ = !request.processes;
  if (!client_.busy() && retry_.hasExpired())
    client_.sample(request, [this](const MachineSample& sample) { takeLocal(sample); });
  for (auto& [name, client] : remotes_) {
    if (!client.busy())
      client.sample(request,
                    [this, machine = name](const MachineSample& sample) { take(machine, sample); });
  }
  // The last machine has gone, and its last readings must not pass for live ones.
  if (!client_.busy() && remotes_.empty() && !problem()) publish();
}

void MonitorFeed::takeLocal(const MachineSample& sample) {
  problem_ = sample.problem;
  backOff_ = problem_ ? std::clamp(2 * backOff_, 1s, 30s) : 0s;
  retry_.setRemainingTime(backOff_);
  if (problem_) client_.stop();
  take({}, sample);
}

void MonitorFeed::take(const QString& machine, const MachineSample& sample) {
  round_[machine] = sample;
  const auto isBusy = [](const auto& remote) { return remote.second.busy(); };
  if (!client_.busy() && std::ranges::none_of(remotes_, isBusy)) publish();
}

void MonitorFeed::publish() {
  // Other machines' clocks may be off.
  MachineSample sample{.time = QDateTime::currentMSecsSinceEpoch()};
  for (const auto& [machine, part] : std::exchange(round_, {})) {
    if (machine.isEmpty()) sample.time = part.time;
    for (const GpuSample& gpu : part.gpus) sample.gpus.emplace_back(gpu).machine = machine;
  }
  if (sample.gpus.isEmpty()) sample.problem = problem_;
  for (GpuSample& gpu : sample.gpus) {
    if (run_ && holdsUuid(gpu, run_->uuid)) gpu.run = run_->title;
  }
  if (run_ && !run_->busy) run_.reset();
  history_.add(sample);
  processes_.add(sample, history_.span().end);
  if (const Result<void> written = recording_ ? recording_->add(sample) : Result<void>();
      !written) {
    recording_.reset();
    emit recordingFailed(written.error());
  }
  adapt();
  emit sampled(sample);
}

Result<void> MonitorFeed::startRecording(const QString& path) {
  auto writer = RecordingWriter::create(path);
  KERNELPAD_TRY(writer);
  recording_ = std::move(*writer);
  adapt();
  return {};
}

void MonitorFeed::stopRecording() {
  recording_.reset();
  adapt();
}

}  // namespace kernelpad::ui
