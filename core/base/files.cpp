#include "core/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <QDateTime>
#include <QFileInfo>

#include "core/base/output_file.h"
#include "core/base/units.h"

namespace kernelpad {
namespace {

tl::unexpected<Problem> cannotRead(const QString& name, const QString& reason) {
  return usageProblem(QString("Cannot read %1: %2.").arg(name, reason));
}

}  // namespace

Result<void> openToRead(QFile& file, const QString& name, Blocking blocking) {
  if (name.startsWith(":/")) {
    file.setFileName(name);
    return file.open(QIODevice::ReadOnly) ? Result<void>() : cannotRead(name, file.errorString());
  }
  const QByteArray path = QFile::encodeName(name);
  const bool refused = blocking == Blocking::Refused;
  // Before it is opened, which would wake a pipe's writer.
  if (struct stat status{}; stat(path.constData(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) return cannotRead(name, "it is a folder");
    if (refused && !S_ISREG(status.st_mode))
      return cannotRead(name, "it is a pipe or a device, and not a file");
  }
  // With O_NONBLOCK, a file that has turned into a pipe since then holds nothing up either.
  const int descriptor =
      open(path.constData(), O_RDONLY | O_CLOEXEC | O_NOCTTY | (refused ? O_NONBLOCK : 0));
  if (descriptor < 0) return cannotRead(name, qt_error_string(errno));
  return file.open(descriptor, QIODevice::ReadOnly, QFile::AutoCloseHandle)
             ? Result<void>()
             : cannotRead(name, file.errorString());
}

Result<QByteArray> readFile(const QString& path, qint64 limitBytes, Blocking blocking) {
  constexpr qint64 kPieceBytes = 64 << 10;
  QFile file;
  KERNELPAD_TRY(openToRead(file, path, blocking));
  QByteArray bytes;
  // In pieces, since pipes and the files of /proc do not know their size.
  while (std::max(file.size(), qint64{bytes.size()}) <= limitBytes) {
    const QByteArray piece = file.read(std::max(kPieceBytes, file.size() - bytes.size()));
    if (file.error() != QFile::NoError) return cannotRead(path, file.errorString());
    if (piece.isEmpty()) {
      bytes.squeeze();
      return bytes;
    }
    bytes += piece;
  }
  return usageProblem(
      QString("%1 is larger than the limit of %2.").arg(path, units::bytes(limitBytes)));
}

Result<void> writeFile(const QString& path, const QByteArray& bytes, Blocking blocking) {
  Result<OutputFile> file = OutputFile::create(path, blocking);
  KERNELPAD_TRY(file);
  KERNELPAD_TRY(file->write(bytes));
  return file->commit();
}

FileStamp FileStamp::of(const QString& path) {
  const QFileInfo file(path);
  if (!file.isFile()) return {path};
  return {path, std::max(file.lastModified(), file.metadataChangeTime()).toMSecsSinceEpoch(),
          file.size()};
}

QByteArray resource(const QString& path) {
  QFile file(":/" + path);
  if (!file.open(QIODevice::ReadOnly)) qFatal("%s is not built in", qPrintable(path));
  return file.readAll();
}

}  // namespace kernelpad
