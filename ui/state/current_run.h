#pragma once

#include <QPointer>

#include "core/jobs/run_job.h"
#include "ui/kit/workbench.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class CurrentCompile;
class Hardware;
class HistoryKeeper;
class MachineRoster;

/// Decides when the current document is run: when asked, or in Live after each edit. A RunJob does
/// the rest, and each step goes to the document.
class CurrentRun : public QObject {
  Q_OBJECT

 public:
  explicit CurrentRun(Context& context);

  void run() { runSustained(0); }
  /// As Live would: only if it compiles and has //> lines, and with no complaint otherwise.
  void runUnasked();
  /// This once, each variant also runs back to back for that long.
  void runSustained(double seconds);
  /// Also ends whatever else has the device.
  void stop();

  /// For the current document, whose host code may run if its folder is trusted.
  RunSettings settings() const;
  void setSettings(const RunSettings& settings);
  void setLive(bool live);
  /// While a slider is dragged, runs are neither compared nor stored.
  void setScrubbing(bool scrubbing);

  /// Also while a run that was asked for waits for its compile.
  bool running() const;
  /// A compile is under way, or a run has yet to reach the device.
  bool preparing() const;
  /// A run is on its way to the device, or a dragged slider is about to start one.
  bool imminent() const { return job_.preparing() || scrubbing_; }
  /// Questions about buffers would have to wait.
  bool deviceBusy() const { return lease_.busy(); }
  /// Why the last Run started nothing, until the next edit; else empty.
  const QString& refusal() const { return refusal_; }
  /// That is host code in a folder that is not trusted. Trusting it starts the run.
  bool awaitsTrust() const { return awaitsTrust_ && !refusal_.isEmpty(); }
  /// What keeps a run from the device, in a sentence; else empty.
  QString obstacle() const;
  /// Why the pinned run cannot be compared with; else empty.
  QString baselineTrouble() const;
  QList<Assessment> assess(const RunReport& report) const { return job_.assess(report); }

 signals:
  /// running(), deviceBusy(), refusal() or obstacle() has changed.
  void activityChanged();
  void imminentChanged();
  /// stop() is about to end whatever is at work.
  void stopping();
  void settingsChanged();
  /// The pinned run or its trouble may have changed.
  void baselineChanged();
  /// A run on a GPU has taken a step.
  void ranOnGpu(const kernelpad::RunResult& run, const QString& title);

 private:
  /// In the order of their strength.
  enum class Request { None, IfItCompiles, Asked };

  void onOutdated();
  void onInputChanged();
  void startIfDue();
  RunJob::Listener listenerFor(Document& document);
  void refuse(const Compilation& compilation, const std::optional<Problem>& problem);
  void withdraw();
  void checkBaseline();
  void noteBaselineProblem(const Problem& problem);
  void noteActivity();

  Workbench& workbench_;
  MachineRoster& machines_;
  Hardware& hardware_;
  CurrentCompile& compile_;
  HistoryKeeper& history_;
  DeviceLease& lease_;
  RunJob job_;
  RunSettings settings_;
  /// Of the last run that was asked for.
  double sustainedSeconds_ = 0;
  bool live_ = false;
  bool scrubbing_ = false;
  /// The one that waits for the job, and the one that the job was last given.
  Request waiting_ = Request::None;
  Request started_ = Request::None;
  /// Whose run the device has.
  QPointer<Document> runner_;
  QHash<const Document*, std::shared_ptr<LastTry>> lastTries_;
  QString refusal_;
  bool awaitsTrust_ = false;
  QString baselineTrouble_;
  std::tuple<bool, bool, QString, QString> activity_;
  bool wasImminent_ = false;
};

}  // namespace kernelpad::ui
