#pragma once

#include "core/analysis/launch_occupancy.h"
#include "core/model/result.h"
#include "core/storage/draft.h"
#include "ui/editor/code_editor.h"

namespace kernelpad::ui {

/// One tab: its text, where that is saved, and what compiling and running it last gave.
class Document : public CodeEditor {
  Q_OBJECT

 public:
  /// `name` is an absolute path, or a bare name for text that has no file yet.
  Document(QString name, const TextFile& file, QString historyKey = {});

  const QString& name() const { return name_; }
  /// What its runs are stored under: its name, unless it was given a key and has no file yet.
  const QString& historyKey() const { return historyKey_.isEmpty() ? name_ : historyKey_; }
  QString title() const;
  bool hasFile() const;
  const TextForm& form() const { return form_; }
  Result<void> saveAs(const QString& path);
  /// Of the course that it is a copy from, where its headers and data are; else empty.
  const QString& courseFolder() const { return courseFolder_; }
  void setCourseFolder(const QString& folder) { courseFolder_ = folder; }
  /// That folder, and those in the settings.
  QStringList includeFolders() const;

  /// How the file stands to what was last read or written.
  enum class OnDisk { Same, Changed, Gone };
  OnDisk onDisk() const { return onDisk_; }
  /// Closing it would lose something.
  bool hasUnsavedText() const { return isModified() || overwrites_ || onDisk_ != OnDisk::Same; }
  /// Takes in a change to the file if nothing would be lost, and notices one to its headers.
  void checkDisk();
  /// Undo brings the text before it back.
  Result<void> reload();
  /// Accepts that saving will replace what another program wrote.
  void keepOwnText();
  DraftContents draft() const {
    return {name_, {utf8(), form_}, savedDigest_, courseFolder_, historyKey_};
  }
  void restore(const DraftContents& draft);

  /// Rises with every change to the text or to a header.
  int revision() const { return revision_; }

  const std::optional<Compilation>& compilation() const { return compilation_; }
  bool compilationIsCurrent() const { return compilation_ && compiledRevision_ == revision_; }
  void setCompilation(const Compilation& compilation, const DeviceInfo& device);
  /// Of the last compile that gave any.
  const QList<KernelInfo>& kernels() const { return kernels_; }

  /// Of the last compile that gave them.
  const QList<LaunchOccupancy>& launches() const { return launches_; }
  bool launchesAreCurrent() const { return launchesRevision_ == revision_; }

  /// The newest run, which may still be going.
  const std::optional<RunResult>& run() const { return run_; }
  /// The newest run that has something to show.
  const std::optional<RunResult>& result() const { return result_; }
  bool resultIsCurrent() const;
  /// A line, from 1, of the text that gave result().
  QString lineAsRun(int line) const { return resultText_.lines.value(line - 1); }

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
  Snapshot snapshot(CompileRequest source) const;
  const Snapshot& resultText() const { return resultText_; }
  /// The newest earlier run on this GPU that has times and is not of this very program.
  std::optional<Baseline> lastTryBefore(const Program& program, const DeviceInfo& device);
  /// `text` is what was run.
  void setRun(const RunResult& run, const Snapshot& text);

  /// The first at or after the caret that has a fix, of this very text.
  std::optional<Diagnostic> fixableProblem() const;
  /// The compiler's diagnostics, and the faults of a run of this very text.
  QList<Diagnostic> problems() const;
  /// Whether the text shows those faults.
  void setFaultsMarked(bool marked);

 signals:
  void edited();
  void renamed(const QString& formerHistoryKey);
  /// hasUnsavedText() or onDisk() may have.
  void savingStateChanged();
  void reloaded();
  void outcomeChanged();

 private:
  void showProblems();
  void markProblems();
  void markSaved(const QString& text);
  void setOnDisk(OnDisk state);

  QString name_;
  QString historyKey_;
  QString courseFolder_;
  TextForm form_;
  FileStamp stamp_;
  QByteArray savedDigest_;
  OnDisk onDisk_ = OnDisk::Same;
  /// The user has seen that the file changed, and chose this text.
  bool overwrites_ = false;
  QList<FileStamp> headers_;
  int revision_ = 0;
  bool faultsMarked_ = true;

  std::optional<Compilation> compilation_;
  int compiledRevision_ = -1;
  QList<KernelInfo> kernels_;
  QList<LaunchOccupancy> launches_;
  int launchesRevision_ = -1;
  std::optional<RunResult> run_;
  std::optional<RunResult> result_;
  Snapshot resultText_;
  std::optional<Baseline> lastTry_;
  QString lastTryDevice_;
};

}  // namespace kernelpad::ui
