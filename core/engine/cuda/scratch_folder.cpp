#include "core/engine/cuda/scratch_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include <QDir>
#include <QRegularExpression>
#include <QUuid>

namespace kernelpad::cuda {
namespace {

// A program may add a file while the first rm is at work. The kill ends the janitor too.
constexpr const char* kJanitorScript =
    R"(read -r nothing; command -p rm -rf -- "$1" || command -p rm -rf -- "$1"; kill -s KILL 0)";

QString newScratchPath(const QString& purpose) {
  // nvcc does not quote the paths of all its temporary files.
  static const QRegularExpression plain(R"(\A/[\w./+-]*\z)");
  const QString temporary = QDir::temp().canonicalPath();
  return QDir(temporary.contains(plain) ? temporary : "/tmp")
      .filePath("kernelpad-" + purpose + '-' + QUuid::createUuid().toString(QUuid::Id128));
}

}  // namespace

bool isSafeInQuotes(const QString& text) {
  static const QRegularExpression special(R"(["$`\\\x00-\x1F])");
  return !text.contains(special);
}

ScratchFolder::ScratchFolder(const QString& purpose) : path_(newScratchPath(purpose)) {
  janitor_.setChildProcessModifier([] { setpgid(0, 0); });
  // Were they pipes, a word from rm would end it once this process has gone.
  janitor_.setStandardOutputFile(QProcess::nullDevice());
  janitor_.setStandardErrorFile(QProcess::nullDevice());
  janitor_.start("/bin/sh", {"-c", kJanitorScript, "kernelpad-janitor", path_});
  made_ = janitor_.waitForStarted(-1) && mkdir(QFile::encodeName(path_).constData(), S_IRWXU) == 0;
}

ScratchFolder::~ScratchFolder() {
  janitor_.closeWriteChannel();
  janitor_.waitForFinished(-1);
}

Result<void> ScratchFolder::checkUsable() const {
  if (made_) return {};
  return machineProblem("Cannot make a temporary folder in " + QFileInfo(path_).path() + '.');
}

Result<void> ScratchFolder::put(const QString& name, const QByteArray& bytes) const {
  KERNELPAD_TRY(checkUsable());
  QFile file(path_ + '/' + name);
  QDir(path_).mkpath(QFileInfo(name).path());
  if (file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size() && file.flush())
    return {};
  return machineProblem("Cannot write a temporary file: " + file.errorString() + '.');
}

Result<ScratchFolder::Outcome> ScratchFolder::run(const QString& program,
                                                  const QStringList& arguments,
                                                  QProcessEnvironment environment) const {
  KERNELPAD_TRY(checkUsable());
  environment.insert("TMPDIR", path_);
  QProcess process;
  process.setProcessEnvironment(environment);
  process.setWorkingDirectory(path_);
  process.setProcessChannelMode(QProcess::MergedChannels);
  // Until it execs, the child holds the janitor's input open, so it cannot join too late.
  process.setChildProcessModifier([group = static_cast<pid_t>(janitor_.processId())] {
    if (setpgid(0, group) != 0) _exit(EXIT_FAILURE);
  });
  process.start(program, arguments);
  process.closeWriteChannel();
  if (!process.waitForFinished(-1) || process.exitStatus() != QProcess::NormalExit)
    return machineProblem(program + " failed: " + process.errorString() + '.');
  return Outcome{process.exitCode() == 0, process.readAll()};
}

}  // namespace kernelpad::cuda
