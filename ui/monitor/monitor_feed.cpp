#include "ui/monitor/monitor_feed.h"

namespace kernelpad::ui {

using namespace std::chrono_literals;

MonitorFeed::MonitorFeed() {
  clock_.setInterval(1s);
  clock_.setTimerType(Qt::PreciseTimer);
  clock_.callOnTimeout(this, &MonitorFeed::ask);
}

void MonitorFeed::setStripShown(bool shown) {
  stripShown_ = shown;
  adapt();
}

void MonitorFeed::setPageShown(bool shown) {
  pageShown_ = shown;
  processesDue_ = true;
  adapt();
}

void MonitorFeed::adapt() {
  // A machine that has never had a GPU is looked at again only for someone who is watching.
  const bool hopeless = problem_ && history_.gpus().isEmpty();
  if (!pageShown_ && !recording_ && (!stripShown_ || hopeless)) {
    clock_.stop();
    client_.stop();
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

void MonitorFeed::ask() {
  if (client_.busy() || !retry_.hasExpired()) return;
  const bool costly = !(run_ && run_->busy);
  const SampleRequest request{.detail = costly && (pageShown_ || recording_),
                              .processes = costly && pageShown_ && processesDue_,
                              .mayRest = !pageShown_ && !recording_};
  processesDue_ = !request.processes;
  client_.sample(request, [this](const MachineSample& sample) { take(sample); });
}

void MonitorFeed::take(MachineSample sample) {
  problem_ = sample.problem;
  backOff_ = problem_ ? std::clamp(2 * backOff_, 1s, 30s) : 0s;
  retry_.setRemainingTime(backOff_);
  if (problem_) client_.stop();
  for (GpuSample& gpu : sample.gpus) {
    if (run_ && holdsUuid(gpu, run_->uuid)) gpu.run = run_->title;
  }
  if (run_ && !run_->busy) run_.reset();
  history_.add(sample);
  if (const Result<void> written = recording_ ? recording_->add(sample) : Result<void>();
      !written) {
    recording_.reset();
    emit recordingFailed(written.error());
  }
  adapt();
  emit sampled();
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
