#pragma once

#include <QProcess>
#include <QTimer>

#include "core/base/problem.h"

namespace kernelpad {

/// A name, and a command that runs its further arguments there. Only the user ever gives one.
struct Machine {
  QString name;
  QString command;
};

/// Split as a shell would, with quotes, ~ and $NAME. No shell runs, so pipes and the like are
/// refused.
Result<QStringList> wordsOfCommand(const QString& command);

/// Whether it names a scheduler's program, also within quotes, as `ssh login 'srun ...'` does.
bool mayQueueAJob(const QString& command);

/// One run of a machine's command: ssh, srun or the like, with `kpad worker machine` at its far
/// end. It passes over what comes before the greeting, and tells the ways of failing apart.
class Launcher : public QObject {
  Q_OBJECT

 public:
  Launcher(Machine machine, QObject* parent);
  /// Waits for the command to end, for a few seconds at most.
  ~Launcher() override;

  /// Only after the greeting.
  QIODevice& input() { return process_; }
  /// The last line that the command has printed, as of a queue; else empty.
  QString lastLine() const { return lastLines(1); }
  qint64 processId() const { return process_.processId(); }
  /// Whether its last words say so, as ssh puts it.
  bool loginWasRefused() const;
  /// Ends the command, and deletes this object when it has. No more signals come.
  void discard();

 signals:
  /// Before the greeting, when the last line has changed.
  void spoke();
  void greeted();
  void received(const QByteArray& bytes);
  void failed(const kernelpad::Problem& problem);

 private:
  void start();
  void readOutput();
  void lookForGreeting();
  void note(const QByteArray& bytes);
  QString lastLines(qsizetype count) const;
  Problem whyItEnded() const;
  void signalToEnd();

  Machine machine_;
  QProcess process_;
  bool greeted_ = false;
  bool replied_ = false;
  /// All of standard output, until the greeting.
  QByteArray preamble_;
  /// The end of what it has printed for people, on either stream.
  QByteArray words_;
  int signalsSent_ = 0;
  QTimer signalTimer_;
};

}  // namespace kernelpad
