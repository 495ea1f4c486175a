#pragma once

#include "core/jobs/diagnosis_job.h"
#include "ui/kit/context.h"
#include "ui/kit/delay.h"
#include "ui/state/document.h"

namespace kernelpad::ui {

class ChosenDevice;
class CurrentRun;
class HistoryKeeper;
class ShownResult;

/// Decides when the shown result is diagnosed: while it is current, the device is free, and a pane
/// that shows a diagnosis is in sight. A DiagnosisJob does the rest, and each step goes to the
/// document.
class CurrentDiagnosis : public QObject {
  Q_OBJECT

 public:
  /// What becomes of the shown variant's diagnosis.
  enum class State {
    NoResult,
    /// It waits for a run, or for whatever else has the device.
    Waiting,
    /// Or would be, if a pane asked for it.
    Collecting,
    Whole,
    /// The user has stopped it, and resume() goes on.
    Stopped,
    /// The text has changed since the run.
    Outdated,
    /// Another device has been chosen since.
    Elsewhere,
    /// The variant can have none, as after a fault.
    Impossible
  };

  explicit CurrentDiagnosis(Context& context);

  /// A pane says so when it comes into sight, and when it leaves.
  void setWanted(const QObject* pane, bool wanted);
  void resume();

  State state() const;
  bool collecting() const { return job_.running(); }
  /// The shown variant's diagnosis, or more of it, will come unasked.
  bool underWay() const;
  /// These three are ShownResult's.
  Document& document() const;
  const VariantResult* variant() const;
  void choose(const QString& name);
  /// The shown variant's, as far as it has come; else null.
  const Diagnosis* diagnosis() const;

 signals:
  /// Any of the above may have changed.
  void changed();

 private:
  /// The shown result's, or 0.
  quint64 runId() const;
  /// Absent if nothing keeps the result from being diagnosed now.
  std::optional<State> hindrance() const;
  void reconsider();
  void settle();
  void start();

  ShownResult& shown_;
  CurrentRun& run_;
  HistoryKeeper& history_;
  const ChosenDevice& chosen_;
  DeviceLease& lease_;
  DiagnosisJob job_;
  QSet<const QObject*> panes_;
  /// The ids of the runs that the job was last given, was stopped on, and came to its end for.
  quint64 started_ = 0;
  quint64 stopped_ = 0;
  quint64 ended_ = 0;
  /// One pane often leaves just before another comes. And a verdict is shown before any work on
  /// its causes begins.
  Delay settling_{0, [this] { settle(); }};
};

}  // namespace kernelpad::ui
