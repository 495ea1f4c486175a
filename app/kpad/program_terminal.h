#pragma once

#include <unistd.h>

#include <QSocketNotifier>

#include "core/jobs/program_job.h"

namespace kernelpad::cli {

/// Absent for an empty text.
Result<std::optional<LaunchChoice>> parseLaunchChoice(const QString& text);

/// A ProgramJob between the terminal's streams, for `exec` and `trace`.
class ProgramTerminal {
 public:
  /// With `keepsInput`, a second run gets the same input as the first.
  ProgramTerminal(bool asJson, bool keepsInput);

  /// Messages will name that file as the user did.
  void nameFile(const QString& name, const QString& asGiven) { givenPaths_.insert(name, asGiven); }
  QString pathAsGiven(const QString& file) const { return givenPaths_.value(file, file); }

  /// The input is the terminal's, and a local folder starts at this process's.
  Execution run(ProgramOrder order);
  void stop() { job_.stop(); }
  /// Saves any captured launch in `folder`, and tells how the run went, with `report` before its
  /// faults if that is set. Returns the exit code.
  int conclude(Execution execution, const BuildRequest& build, const QString& folder,
               const QList<FileEdit>& edits, void (*report)(const Execution&));
  /// Concludes a run that `problem` kept from starting.
  int refuse(const Problem& problem) {
    return conclude({.stage = Execution::Stage::Ended, .problem = problem}, {}, {}, {}, nullptr);
  }

 private:
  void passInputOn();
  void show(const Execution& execution, const ProgramUpdate& update);
  void showPace(const Execution& execution);
  void printEnding(const Execution& execution, const QString& mainFile,
                   const QString& experiment) const;
  Execution named(Execution execution) const;

  bool asJson_;
  bool keepsInput_;
  QHash<QString, QString> givenPaths_;
  ProgramJob job_;
  QSocketNotifier input_{STDIN_FILENO, QSocketNotifier::Read};
  QByteArray inputSoFar_;
  bool inputEnded_ = false;
  QString toldOfPace_;
  bool toldOfBuild_ = false;
  bool withinLine_ = false;
};

}  // namespace kernelpad::cli
