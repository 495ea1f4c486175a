#include "core/base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <QRandomGenerator>

#include <filesystem>

#include "core/base/logging.h"

namespace kernelpad {
namespace {

constexpr std::chrono::seconds kWaitForReader{1};
/// Before the user's umask.
constexpr mode_t kNewFileMode = 0666;
constexpr const char* kAccessList = "system.posix_acl_access";

int errorOf(int outcome) { return outcome < 0 ? errno : 0; }

QByteArray folderOf(const QByteArray& path) {
  const qsizetype slash = path.lastIndexOf('/');
  return slash < 0 ? "./" : path.left(slash + 1);
}

/// Not made from the target's name, which may be as long as a name can be.
QByteArray temporaryNameBeside(const QByteArray& target) {
  return folderOf(target) + ".kernelpad-" +
         QByteArray::number(QRandomGenerator::global()->generate64(), 36);
}

QByteArray pathOfDescriptor(const Descriptor& descriptor) {
  return "/proc/self/fd/" + QByteArray::number(descriptor.number());
}

/// The standard stream that goes to this file, or -1.
int standardStreamTo(const struct stat& file) {
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat own{};
    if (fstat(stream, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino)
      return stream;
  }
  return -1;
}

/// As far as this user and the file system allow: only root can give a file away, and FAT has no
/// modes.
void copyPermissions(const QByteArray& from, int to) {
  struct stat old{};
  if (stat(from.constData(), &old) != 0) return;
  if (fchown(to, old.st_uid, old.st_gid) != 0) std::ignore = fchown(to, -1, old.st_gid);
  fchmod(to, old.st_mode & ALLPERMS);
  QByteArray list(std::max<ssize_t>(getxattr(from.constData(), kAccessList, nullptr, 0), 0), '\0');
  if (getxattr(from.constData(), kAccessList, list.data(), list.size()) > 0) {
    fsetxattr(to, kAccessList, list.constData(), list.size(), 0);
  } else {
    fremovexattr(to, kAccessList);  // one that the folder passed on
  }
}

/// Some file systems have no fsync, and NFS may report a failed write only to close().
int flushToDisk(int descriptor) {
  if (fsync(descriptor) != 0 && errno != EINVAL && errno != ENOTSUP) return errno;
  return errorOf(close(fcntl(descriptor, F_DUPFD_CLOEXEC, 0)));
}

}  // namespace

QString linkTarget(const QString& path) {
  constexpr int kMostLinks = 40;
  std::filesystem::path target(QFile::encodeName(path).toStdString());
  std::error_code noLink;
  for (int links = 0; links < kMostLinks; ++links) {
    const std::filesystem::path next = std::filesystem::read_symlink(target, noLink);
    if (noLink) break;
    target = target.parent_path() / next;
  }
  return QFile::decodeName(target.c_str());
}

bool isPipeOrDevice(const QString& path) {
  struct stat status{};
  return stat(QFile::encodeName(path).constData(), &status) == 0 && !S_ISREG(status.st_mode) &&
         !S_ISDIR(status.st_mode);
}

void OutputFile::RemoveFile::operator()(const QByteArray* name) const {
  unlink(name->constData());
  delete name;
}

Result<OutputFile> OutputFile::create(const QString& path, Blocking blocking) {
  qCDebug(logging::files) << "writing" << path;
  ignoreWriteSignals();
  OutputFile file(path, blocking);
  struct stat status{};
  const int absent = errorOf(stat(QFile::encodeName(path).constData(), &status));
  if (absent != ENOENT) KERNELPAD_TRY(file.check(absent));
  const int stream = absent == 0 && blocking == Blocking::Allowed ? standardStreamTo(status) : -1;
  if (stream >= 0) {
    // Opened anew, it would have a position of its own, and overwrite what is printed.
    file.inPlace_ = true;
    file.descriptor_ = Descriptor(fcntl(stream, F_DUPFD_CLOEXEC, 0));
  } else {
    // A file with no name is reached through /dev/fd, and there is nothing to replace.
    file.inPlace_ = absent == 0 && (!S_ISREG(status.st_mode) || status.st_nlink == 0);
    KERNELPAD_TRY(file.check(file.inPlace_ ? file.openInPlace() : file.openBeside()));
  }
  return file;
}

int OutputFile::openInPlace() {
  const int waits = blocking_ == Blocking::Allowed ? 0 : O_NONBLOCK;
  descriptor_ = Descriptor(
      open(QFile::encodeName(path_).constData(), O_WRONLY | O_CLOEXEC | O_NOCTTY | waits));
  return errorOf(descriptor_.number());
}

int OutputFile::openBeside() {
  target_ = QFile::encodeName(linkTarget(path_));
  // The folder's permissions alone would let a read-only file be replaced.
  if (access(target_.constData(), W_OK) != 0 && errno != ENOENT) return errno;
  // With no name, it goes with a process that is killed. NFS has no such files.
  descriptor_ = Descriptor(
      open(folderOf(target_).constData(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode));
  if (!descriptor_.isOpen() || access(pathOfDescriptor(descriptor_).constData(), F_OK) != 0) {
    const QByteArray name = temporaryNameBeside(target_);
    const int named = open(name.constData(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    if (named < 0) return errno;
    descriptor_ = Descriptor(named);
    temporary_.reset(new QByteArray(name));
  }
  copyPermissions(target_, descriptor_.number());
  return 0;
}

Result<void> OutputFile::check(int error) {
  error_ = error;
  if (error == 0) return {};
  QString reason = qt_error_string(error);
  if (error == ENXIO) reason = "no program is reading from it";
  if (error == ETIMEDOUT && inPlace_) reason = "the program that reads from it has stalled";
  return usageProblem(QString("Cannot write %1: %2.").arg(path_, reason));
}

Result<void> OutputFile::write(QByteArrayView bytes) {
  KERNELPAD_TRY(check(error_));
  const int error =
      writeAll(descriptor_.number(), bytes,
               blocking_ == Blocking::Allowed ? QDeadlineTimer(QDeadlineTimer::Forever)
                                              : QDeadlineTimer(kWaitForReader));
  // Half a line of a recording could be read as another number.
  if (error != 0 && !inPlace_) std::ignore = ftruncate(descriptor_.number(), size_);
  size_ += bytes.size();
  return check(error);
}

Result<void> OutputFile::commit() {
  KERNELPAD_TRY(check(error_));
  return check(target_.isEmpty() ? 0 : replaceTarget());
}

int OutputFile::replaceTarget() {
  if (const int error = flushToDisk(descriptor_.number())) return error;
  // It has turned into one while a long file was written.
  if (isPipeOrDevice(QFile::decodeName(target_))) return EEXIST;
  if (!temporary_) {
    const QByteArray name = temporaryNameBeside(target_);
    if (linkat(AT_FDCWD, pathOfDescriptor(descriptor_).constData(), AT_FDCWD, name.constData(),
               AT_SYMLINK_FOLLOW) != 0)
      return errno;
    temporary_.reset(new QByteArray(name));
  }
  if (rename(temporary_->constData(), target_.constData()) != 0) return errno;
  temporary_.reset();
  // The caller may now drop its only other copy, so the new name should outlast a power cut too.
  const Descriptor folder(
      open(folderOf(std::exchange(target_, {})).constData(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder.isOpen()) fsync(folder.number());
  return 0;
}

}  // namespace kernelpad
