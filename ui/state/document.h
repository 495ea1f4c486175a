#pragma once

#include "core/analysis/launch_occupancy.h"
#include "core/model/run_record.h"
#include "ui/state/text_document.h"

namespace kernelpad::ui {

/// One tab's text, with what compiling and running it last gave.
class Document : public TextDocument {
  Q_OBJECT

 public:
  using TextDocument::TextDocument;

  const std::optional<Compilation>& compilation() const { return compilation_; }
  bool compilationIsCurrent() const { return compilation_ && compiledRevision_ == revision(); }
  void setCompilation(const Compilation& compilation, const DeviceInfo& device);
  /// Of the last compile that gave any.
  const QList<KernelInfo>& kernels() const { return kernels_; }
  /// Of the last compile that gave them.
  const QList<LaunchOccupancy>& launches() const { return launches_; }
  bool launchesAreCurrent() const { return launchesRevision_ == revision(); }
  /// The launch whose line the caret is on, or else the first of the kernel that it is in or below.
  /// Null if there is none.
  const LaunchOccupancy* launchAtCaret() const;

  /// The text as a run had it.
  struct Snapshot {
    int revision = -1;
    QStringList lines;
    /// With its headers.
    CompileRequest source;
    Compilation compilation;
    /// As codeDigestOf() gives it, for a run in the simulator.
    QByteArray codeDigest;
  };
  /// `source` is what compilation() came from.
  Snapshot snapshot(const CompileRequest& source) const;

  /// The newest run, which may still be going.
  const std::optional<RunResult>& run() const { return run_; }
  /// The newest run that has something to show.
  const std::optional<RunResult>& result() const { return result_; }
  bool resultIsCurrent() const;
  const Snapshot& resultText() const { return resultText_; }
  /// A line, from 1, of the text that gave result().
  QString lineAsRun(int line) const { return resultText_.lines.value(line - 1); }
  void setRun(const RunResult& run, const Snapshot& text);
  /// Gives result() the diagnoses of `run`, if that is the same run. Nothing else of it changes, so
  /// there is no signal.
  void takeDiagnoses(const RunResult& run);
  /// The last result that had a diagnosis, and other text, another cache or another device than
  /// the result after it.
  const std::optional<RunRecord>& diagnosedBefore() const { return diagnosedBefore_; }

  /// The compiler's diagnostics, and the faults of a run of this very text.
  QList<Diagnostic> problems() const;
  /// What building and running the whole program found. They hold until the next edit.
  void setProgramProblems(const QList<Diagnostic>& ofBuild, const QList<Diagnostic>& ofRun);
  /// Run runs its host code too, so nothing should say that this is set aside.
  bool runsWhole() const { return runsWhole_; }
  void setRunsWhole(bool whole);
  /// The first at or after the caret that has a fix, of this very text.
  std::optional<Diagnostic> fixableProblem() const;
  /// The problems that the text should show.
  QList<Diagnostic> marks() const;
  void setFaultsMarked(bool marked);
  /// The line that a warp is at, or 0.
  int stepLine() const { return stepLine_; }
  void markStep(int line) { emit stepLineChanged(stepLine_ = line); }

 signals:
  void compiled();
  /// run() has changed, and result() may have.
  void runChanged();
  void marksChanged();
  void programProblemsChanged();
  void stepLineChanged(int line);

 private:
  void keepDiagnosesBefore(const RunResult& next, const Snapshot& text);

  /// Of the kernels' compile, and those of the program's build that it does not have.
  QList<Diagnostic> diagnostics() const;

  std::optional<Compilation> compilation_;
  int compiledRevision_ = -1;
  QList<KernelInfo> kernels_;
  QList<LaunchOccupancy> launches_;
  int launchesRevision_ = -1;
  std::optional<RunResult> run_;
  std::optional<RunResult> result_;
  Snapshot resultText_;
  std::optional<RunRecord> diagnosedBefore_;
  /// The newest replaced result that had a diagnosis, with its text's revision. A rerun of the same
  /// text may never get one.
  std::optional<std::pair<RunRecord, int>> lastDiagnosed_;
  bool faultsMarked_ = true;
  QList<Diagnostic> programDiagnostics_;
  QList<Diagnostic> programFaults_;
  int programRevision_ = -1;
  bool runsWhole_ = false;
  int stepLine_ = 0;
};

}  // namespace kernelpad::ui
