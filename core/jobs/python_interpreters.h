#pragma once

#include <QProcess>
#include <QTimer>

#include <functional>

#include "core/base/problem.h"
#include "core/report/doctor.h"

namespace kernelpad {

/// The programs that may run a reference. The first that has NumPy does.
struct Interpreters {
  QStringList paths;
  /// Ends a sentence that starts with "It is".
  QString origin;
};

/// KERNELPAD_PYTHON, or else the active virtual environment's, or else that of a .venv or venv in
/// or above the folder, or else each python3 on PATH. `folder` may be empty. Nothing is run.
Result<Interpreters> findInterpreters(const QString& folder);

/// For when none of them has NumPy.
Problem lackOfNumpy(const Interpreters& interpreters);

/// Asks the interpreter what it has. It runs none that lies among the user's files.
class PythonSurvey : public QObject {
 public:
  PythonSurvey();
  ~PythonSurvey() override;

  /// Does nothing while an earlier one goes on.
  void start(std::function<void(const Finding&)> done);

 private:
  void askNext();
  void takeAnswer();
  void fail(const Problem& problem);

  QProcess process_;
  QTimer limit_;
  Interpreters interpreters_;
  qsizetype asked_ = 0;
  std::function<void(const Finding&)> done_;
};

}  // namespace kernelpad
