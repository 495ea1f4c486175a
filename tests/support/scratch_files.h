#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <QDir>
#include <QTest>

#include "core/base/descriptor.h"

/// Full disks and pipes, for tests of what reads and writes files.
namespace kernelpad::test {

/// Gives what `work` gives while no file may grow past `bytes`, here or in a process that it
/// starts. The test's own log may be a file, so nothing is verified meanwhile.
template <class Work>
auto underSizeLimit(qint64 bytes, const Work& work) {
  ignoreWriteSignals();
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit lowered{static_cast<rlim_t>(bytes), before.rlim_max};
  if (setrlimit(RLIMIT_FSIZE, &lowered) != 0) qFatal("The size of files cannot be limited");
  const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &before); });
  return work();
}

/// Limits that cut a file of this size at its start, within it and at its last byte.
inline QList<qint64> limitsBelow(qint64 size) { return {0, 1, size / 2, size - 1}; }

/// The system's words for a write past the limit.
constexpr const char* kTooLarge = "File too large";

/// Hidden files too.
inline QStringList namesIn(const QString& folder) {
  return QDir(folder).entryList(QDir::AllEntries | QDir::Hidden | QDir::System |
                                QDir::NoDotAndDotDot);
}

/// A named pipe, in place of whatever has the path.
class Pipe {
 public:
  explicit Pipe(const QString& path) : path_(QFile::encodeName(path)) {
    unlink(path_.constData());
    if (mkfifo(path_.constData(), S_IRUSR | S_IWUSR) != 0) qFatal("No pipe can be made");
  }

  QString path() const { return QFile::decodeName(path_); }
  bool isStillAPipe() const {
    struct stat status{};
    return lstat(path_.constData(), &status) == 0 && S_ISFIFO(status.st_mode);
  }
  /// A writer can then put in 1 MiB without waiting.
  void listen() {
    reader_ = Descriptor(open(path_.constData(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    fcntl(reader_.number(), F_SETPIPE_SZ, 1 << 20);
  }
  QByteArray take() const {
    QByteArray bytes(1 << 20, '\0');
    return bytes.left(std::max<ssize_t>(read(reader_.number(), bytes.data(), bytes.size()), 0));
  }

 private:
  QByteArray path_;
  Descriptor reader_;
};

}  // namespace kernelpad::test
