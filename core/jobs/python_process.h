#pragma once

#include <QElapsedTimer>
#include <QJsonObject>
#include <QProcess>
#include <QTimer>

#include "core/jobs/python_interpreters.h"

namespace kernelpad {

/// One call of a function in Python, by resources/python/run_reference.py. That script ends all
/// that the function started when its input closes, and so also when this process is killed.
class PythonProcess : public QObject {
 public:
  struct Outcome {
    /// Ends a sentence that starts with the function's name. Empty if there is a result.
    QString failure;
    /// The last lines that it printed.
    QString printed;
    /// As reference_cache takes them.
    QJsonObject files;
    QString coarseType;
    double seconds = 0;
  };
  struct Listener {
    /// Once a second.
    std::function<void(qint64 seconds)> working;
    /// A problem is the machine's. It may delete this object.
    std::function<void(const Result<Outcome>&)> done;
  };

  /// `task` is as the script reads it, and `folder` is for its files. The listener hears nothing
  /// before control returns to the event loop.
  PythonProcess(Interpreters interpreters, QString folder, const QJsonObject& task,
                Listener listener);
  ~PythonProcess() override { end(); }

  /// Of each call. KERNELPAD_PYTHON_SECONDS sets it.
  static double limitSeconds();

 private:
  void startNext();
  void onSecond();
  void onFinished();
  void end();
  void finish(const Result<Outcome>& outcome);
  QString printed() const;

  Interpreters interpreters_;
  qsizetype tried_ = 0;
  QString folder_;
  Listener listener_;
  QProcess process_;
  QByteArray output_;
  QTimer tick_;
  QElapsedTimer clock_;
};

/// For a file in the cache that could not be written.
Problem lackOfRoom(const QString& reason);

}  // namespace kernelpad
