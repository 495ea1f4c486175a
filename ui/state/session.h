#pragma once

#include <QPointer>

#include "core/ipc/compile_client.h"
#include "core/jobs/device_client.h"
#include "core/report/card.h"
#include "core/report/doctor.h"
#include "core/report/limit.h"
#include "ui/state/ceilings_keeper.h"
#include "ui/state/course_library.h"
#include "ui/state/document.h"
#include "ui/state/history_keeper.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::ui {

/// Decides when the current document is compiled and run, and on what. It never waits for a worker.
class Session : public QObject {
  Q_OBJECT

 public:
  Session();

  /// Looks for libraries and devices afresh, in new workers.
  void surveyMachine();
  /// Absent until the first survey is done, and the lists are empty.
  const std::optional<MachineReport>& report() const { return report_; }
  /// Of every machine, with the GPUs first.
  const QList<DeviceInfo>& devices() const { return devices_; }
  const QStringList& targets() const { return targets_; }

  /// The devices, with what NVML knows of them once it has answered.
  QList<Card> cards() const;
  MachineRoster& machines() { return machines_; }
  const std::optional<Problem>& whyNoGpu() const { return driver_.problem; }
  Document* document() const { return document_; }
  /// Compiles it, but never runs it.
  void setDocument(Document* document);

  const DeviceInfo& device() const { return device_; }
  /// By its key. Until then, and while that one is away, it is the first GPU of any machine.
  void setDevice(const QString& key);
  /// Empty if none was chosen. That device may not be there now.
  const QString& chosenDeviceKey() const { return chosenDeviceKey_; }
  /// Empty for the device's own.
  const QString& target() const { return target_; }
  void setTarget(const QString& target);
  const RunSettings& settings() const { return settings_; }
  void setSettings(const RunSettings& settings);
  void setLive(bool live);
  /// While a slider is dragged, runs are neither compared nor stored.
  void setScrubbing(bool scrubbing);

  /// The current document's compile, as it is asked for.
  CompileRequest compileRequest(CompileGoal goal) const;
  /// Rises whenever that request, or a header, changes.
  int generation() const { return generation_; }
  void askOccupancy(const OccupancyQuestion& question,
                    std::function<void(const Result<DriverOccupancy>&)> done);

  void run();
  void stop();

  bool compiling() const { return compiling_; }
  /// Also while a run waits for its compile.
  bool running() const { return runWanted_ == Wish::Asked || deviceClient_.running(); }
  /// Why the last Run started nothing, until the next edit; else empty.
  const QString& refusal() const { return refusal_; }

  /// What else has the device, in a sentence, or empty. Nothing is run meanwhile.
  const QString& claim() const { return claim_; }
  void setClaim(const QString& sentence);
  bool deviceBusy() const { return deviceClient_.occupied() || !claim_.isEmpty(); }
  /// For questions about the buffers of a run, while the device is not busy.
  DeviceClient& deviceClient() { return deviceClient_; }
  HistoryKeeper& history() { return history_; }
  const HistoryKeeper& history() const { return history_; }
  CeilingsKeeper& ceilings() { return ceilings_; }
  const CeilingsKeeper& ceilings() const { return ceilings_; }
  CourseLibrary& library() { return library_; }
  /// A real GPU's times for the current document's simulated result, while its code is a lesson's.
  /// Else null.
  const StoredRun* recordedTimes() const;
  /// Of the current document's result.
  QList<Assessment> assessments() const;

  qint64 compilerProcessId() const { return compileClient_.processId(); }
  qint64 deviceProcessId() const { return deviceClient_.processId(); }

 signals:
  /// The report, the devices or the targets have changed.
  void surveyed();
  /// A sentence for the status bar.
  void notice(const QString& text);
  /// A run on a GPU has taken a step.
  void ranOnGpu(const kernelpad::RunResult& run, const QString& title);
  /// Whoever has the claim should end its work.
  void stopWanted();
  /// Anything that the panes show has changed.
  void changed();

 private:
  enum class Wish { None, IfItCompiles, Asked };

  void onSurveyed(const DriverSurvey& driver, const Result<CompilerSurvey>& compilers);
  void listDevices();
  void onInputChanged();
  void prepareDevice();
  void scheduleCompile();
  void compile(CompileGoal goal);
  void runIfWanted();
  void start(const Program& program);
  void onRunEnded(const RunResult& result, const CompileRequest& source, const QString& historyKey);
  void adopt(const Proposal& proposal);

  MachineRoster machines_;
  CompileClient compileClient_;
  DeviceClient deviceClient_;
  MonitorClient monitorClient_;
  HistoryKeeper history_;
  CeilingsKeeper ceilings_;
  CourseLibrary library_;
  DriverSurvey driver_;
  Result<CompilerSurvey> compilers_;
  std::optional<MonitorSurvey> nvml_;
  std::optional<MachineReport> report_;
  QList<DeviceInfo> devices_;
  QStringList targets_;

  QPointer<Document> document_;
  DeviceInfo device_;
  QString chosenDeviceKey_;
  QString target_;
  RunSettings settings_;
  bool live_ = false;
  bool scrubbing_ = false;
  QString claim_;

  QTimer pause_;
  /// Asks again for a compile whose launches were not ready.
  QTimer followUp_;
  /// What this text took to compile when nothing of it was cached.
  std::optional<double> compileMilliseconds_;
  int generation_ = 0;
  bool compiling_ = false;
  Wish runWanted_ = Wish::None;
  QString refusal_;
  /// Whose run the device client has.
  QPointer<Document> runner_;
};

}  // namespace kernelpad::ui
