#pragma once

#include <QFile>

#include "core/jobs/program_job.h"
#include "ui/kit/workbench.h"
#include "ui/state/chosen_program.h"
#include "ui/state/transcript.h"

namespace kernelpad {
class DeviceLease;
}

namespace kernelpad::ui {

class CurrentRun;
class Hardware;
class MachineRoster;

/// One program's newest run.
struct ProgramRecord {
  /// Rises with each run of any program.
  int number = 0;
  ProgramOrder order;
  /// Empty if the input is typed.
  QString inputFile;
  QByteArray typed;
  bool inputEnded = false;
  Execution execution;
  Transcript transcript;
  BuiltFiles files;
  /// Why the last try to make an experiment of a launch failed; else empty.
  QString captureTrouble;
};

/// Runs the chosen program when asked, once its folder is trusted, and keeps each one's last run.
class CurrentProgram : public QObject {
  Q_OBJECT

 public:
  explicit CurrentProgram(Context& context);

  /// False if the current tab belongs to no program.
  bool run();
  bool busy() const { return runner_ != nullptr || waiting_ == Waiting::ForDevices; }
  bool building() const { return job_.execution().stage == Execution::Stage::Building; }
  /// What keeps a program from a remote device, in a sentence; else empty.
  QString obstacle() const;
  /// Run was asked for, and starts once the file is in a trusted folder.
  bool awaitsTrust() const { return waiting_ == Waiting::ForTrust; }
  /// The chosen program's, or with none chosen that of one that is running. It may be null.
  const ProgramRecord* record() const { return shownRecord().get(); }

  bool takesInput() const;
  void type(const QString& text);
  void endInput();

  /// The one that would make record() fit the simulator, if its text is unchanged.
  std::optional<FileEdit> offeredEdit() const;
  /// Makes it in the file's tab, and runs the program again.
  void applyOfferedEdit();

  /// Runs the program of record() again as far as this launch, saves that as an experiment in a new
  /// folder beside the program, and opens and runs it.
  void makeExperiment(const ProgramEvent& launch);
  bool capturing() const { return runner_ != nullptr && job_.order().settings.capture; }

 signals:
  /// Anything but what grew() tells of.
  void changed();
  /// record() may have more output or more events.
  void grew();

 private:
  enum class Waiting { No, ForDevices, ForTrust };

  std::shared_ptr<ProgramRecord> shownRecord() const;
  void stop();
  void startIfDue();
  Result<void> prepare(const Document& document, ProgramRecord& record) const;
  Result<void> start(const std::shared_ptr<ProgramRecord>& record, const ProgramOrder& order);
  void take(const Execution& execution, const ProgramUpdate& update);
  void keep(const Execution& execution, const ProgramUpdate& update, ProgramRecord& record);
  void feedInput();
  Result<void> openExperiment(const Execution& execution);
  void noteEdit(const QString& name);

  Workbench& workbench_;
  MachineRoster& machines_;
  Hardware& hardware_;
  Documents& documents_;
  ChosenProgram& chosen_;
  DeviceLease& lease_;
  CurrentRun& kernels_;
  ProgramJob job_;
  QHash<const Document*, std::shared_ptr<ProgramRecord>> records_;
  /// The one that the job works for; null while it is idle.
  std::shared_ptr<ProgramRecord> runner_;
  QFile input_;
  Waiting waiting_ = Waiting::No;
  bool holdsLease_ = false;
  int runs_ = 0;
};

}  // namespace kernelpad::ui
