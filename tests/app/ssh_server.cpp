#include "tests/app/ssh_server.h"

#include <QCoreApplication>
#include <QRandomGenerator>
#include <QStandardPaths>

#include "tests/app/kpad_process.h"

namespace kernelpad::test {

QString SshServer::program() {
  return QStandardPaths::findExecutable("sshd", {"/usr/sbin", "/usr/local/sbin", "/usr/bin"});
}

SshServer::SshServer() {
  for (const char* key : {"host", "user"})
    runProgram("ssh-keygen", {"-q", "-t", "ed25519", "-N", "", "-f", folder_.filePath(key)});
  // Only root's sshd needs it, and only root can make it.
  QDir().mkpath("/run/sshd");
  folder_.put("banner", "This machine is for teaching.\n");
  folder_.put("known_hosts", "lab " + folder_.get("host.pub"));
  server_.setProcessChannelMode(QProcess::MergedChannels);
  for (int attempt = 0; attempt < 5; ++attempt) {  // the port may be taken
    const QString port = QString::number(QRandomGenerator::global()->bounded(20'000, 32'000));
    const QString settings =
        QString(
            "ListenAddress 127.0.0.1:%1\nHostKey %2/host\nAuthorizedKeysFile %2/user.pub\n"
            "Banner %2/banner\nPidFile none\nStrictModes no\nAuthenticationMethods publickey\n"
            "SetEnv \"PATH=%3:/usr/bin:/bin\"\n")
            .arg(port, folder_.path(), QCoreApplication::applicationDirPath());
    folder_.put("client",
                QString("HostName 127.0.0.1\nPort %1\nIdentityFile %2/user\nIdentitiesOnly yes\n"
                        "HostKeyAlias lab\nUserKnownHostsFile %2/known_hosts\nBatchMode yes\n")
                    .arg(port, folder_.path())
                    .toUtf8());
    server_.start(program(), {"-D", "-e", "-f", folder_.put("server", settings.toUtf8())});
    trouble_ = "sshd: ";
    while (server_.waitForReadyRead()) {
      trouble_ += server_.readAll();
      if (!trouble_.contains("Server listening")) continue;
      trouble_.clear();
      return;
    }
  }
}

SshServer::~SshServer() {
  signalSessions(SIGKILL);
  server_.kill();
  server_.waitForFinished();
}

QString SshServer::command() const { return "ssh -F '" + folder_.filePath("client") + "' lab"; }

void SshServer::signalSessions(int signal) const {
  if (server_.processId() == 0) return;
  for (const qint64 id : processes()) {
    if (commandLineOf(id).startsWith("sshd")) killProcess(id, signal);
  }
}

}  // namespace kernelpad::test
