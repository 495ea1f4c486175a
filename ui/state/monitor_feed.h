#pragma once

#include <QDeadlineTimer>
#include <QSet>

#include <map>

#include "core/analysis/process_history.h"
#include "core/model/result.h"
#include "core/storage/recording.h"
#include "ui/kit/context.h"
#include "ui/state/machine_roster.h"

namespace kernelpad::ui {

/// Samples the GPUs of this machine and of every connected one once a second, as far as anything
/// shows or records them, and keeps the history.
class MonitorFeed : public QObject {
  Q_OBJECT

 public:
  explicit MonitorFeed(MachineRoster& machines);
  explicit MonitorFeed(Context& context) : MonitorFeed(context.get<MachineRoster>()) {}

  /// What shows the readings, or waits for them.
  enum class Reader { Strip, Tray, Page, Compact, Alerts };
  /// With no reader, and nothing recorded, NVML is let go of.
  void setReading(Reader reader, bool reading);
  /// Marks the run, and holds back costly calls while it goes on.
  void noteRun(const RunResult& run, const QString& title);
  /// Tries at once, where NVML has failed.
  void retry();

  /// The machines that have GPUs in the history, and are not connected.
  QStringList absentMachines() const;
  void connectAbsentMachines();

  Result<void> startRecording(const QString& path);
  void stopRecording();
  /// Empty if nothing is being recorded.
  QString recordingPath() const { return recording_ ? recording_->path() : QString(); }

  const History& history() const { return history_; }
  const ProcessHistory& processes() const { return processes_; }
  /// Why this machine's last sample had no GPU. Absent if all that were ever seen are elsewhere.
  std::optional<Problem> problem() const;
  qint64 processId() const { return client_.processId(); }

 signals:
  void sampled(const kernelpad::MachineSample& sample);
  /// The recording has ended, since it could not be written.
  void recordingFailed(const kernelpad::Problem& problem);

 private:
  /// Someone is looking at the readings, or recording them.
  bool isWatched() const;
  void adapt();
  void ask();
  void followMachines();
  void takeLocal(const MachineSample& sample);
  void take(const QString& machine, const MachineSample& sample);
  void publish();

  MachineRoster& machines_;
  MonitorClient client_;
  std::map<QString, MonitorClient> remotes_;
  /// The answers since the last sample was published, by machine.
  std::map<QString, MachineSample> round_;
  QTimer clock_;
  History history_;
  ProcessHistory processes_;
  std::optional<Problem> problem_;
  std::unique_ptr<RecordingWriter> recording_;
  QSet<Reader> readers_;
  bool processesDue_ = true;
  QDeadlineTimer retry_;
  std::chrono::seconds backOff_{};

  struct Run {
    QString uuid;
    QString title;
    bool busy = false;
  };
  /// Since the last sample.
  std::optional<Run> run_;
};

}  // namespace kernelpad::ui
