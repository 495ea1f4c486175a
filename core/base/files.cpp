#include "core/base/files.h"

#include <QDateTime>
#include <QFile>
#include <QFileInfo>
#include <QSaveFile>

#include "core/base/units.h"

namespace kernelpad {

Result<QByteArray> readFile(const QString& path, qint64 limitBytes) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly)) {
    return usageProblem(QString("Cannot read %1: %2.").arg(path, file.errorString()));
  }
  QByteArray bytes = file.read(limitBytes + 1);
  if (bytes.size() > limitBytes) {
    return usageProblem(
        QString("%1 is larger than the limit of %2.").arg(path, units::bytes(limitBytes)));
  }
  bytes.squeeze();
  return bytes;
}

Result<void> writeFile(const QString& path, const QByteArray& bytes) {
  QSaveFile file(path);
  if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.commit()) {
    return usageProblem(QString("Cannot write %1: %2.").arg(path, file.errorString()));
  }
  return {};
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
