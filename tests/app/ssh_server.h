#pragma once

#include <QProcess>

#include "tests/support/lab.h"

namespace kernelpad::test {

/// A real sshd on loopback, with keys of its own and a banner, that lets this user in and has this
/// build's kpad on its PATH.
class SshServer {
 public:
  SshServer();
  ~SshServer();
  Q_DISABLE_COPY_MOVE(SshServer)

  /// Empty where it is not installed.
  static QString program();
  /// Empty if it listens, and else its log.
  const QString& trouble() const { return trouble_; }
  /// What --via takes. It reads none of the user's configuration.
  QString command() const;
  /// All that its sessions run.
  QList<qint64> processes() const { return descendantsOf(server_.processId()); }
  /// To the processes that carry its connections: SIGKILL resets them, and SIGSTOP silences them.
  void signalSessions(int signal) const;

 private:
  Folder folder_;
  QProcess server_;
  QString trouble_;
};

}  // namespace kernelpad::test
