#include "core/storage/reference_cache.h"

#include <sys/stat.h>

#include <QCryptographicHash>
#include <QDateTime>
#include <QJsonDocument>
#include <QSet>
#include <QStandardPaths>
#include <QUuid>

#include "core/base/files.h"

namespace kernelpad::reference_cache {
namespace {

constexpr qint64 kMostReadBytes = 16 << 20;

QString manifestPath(const QByteArray& key) { return folder() + '/' + key.toHex() + ".json"; }

QString stateOfInput(const QString& path, bool byContents) {
  struct stat status{};
  if (stat(QFile::encodeName(path).constData(), &status) != 0 || !S_ISREG(status.st_mode))
    return "absent";
  if (byContents) {
    return readFile(path, kMostReadBytes)
        .map([](const QByteArray& bytes) -> QString {
          return "sha256 " + QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex();
        })
        .value_or(QString());
  }
  const auto nanoseconds = [](const timespec& time) {
    return qint64{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
  };
  return QString("stamp %1 %2 %3")
      .arg(status.st_size)
      .arg(nanoseconds(status.st_mtim))
      .arg(nanoseconds(status.st_ctim));
}

}  // namespace

QString folder() {
  QString path = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
                 "/kernelpad/references";
  // The results may be of private data.
  if (!QFileInfo::exists(path) && QDir().mkpath(path))
    QFile::setPermissions(path, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  if (const QFileInfo info(path); info.isDir() && info.isWritable()) return info.absoluteFilePath();
  static const QTemporaryDir instead;
  return instead.isValid() ? instead.path() : path;
}

Result<std::unique_ptr<QTemporaryDir>> makeWorkFolder() {
  auto made = std::make_unique<QTemporaryDir>(folder() + "/work-XXXXXX");
  if (made->isValid()) return made;
  return machineProblem("Cannot make a folder in " + folder() + ": " + made->errorString() + '.');
}

std::optional<Entry> find(const QByteArray& key) {
  const QJsonDocument manifest =
      QJsonDocument::fromJson(readFile(manifestPath(key), kMostReadBytes).value_or(QByteArray()));
  const QJsonObject files = manifest["files"].toObject();
  const QFileInfo result(folder() + '/' + manifest["result"].toString());
  if (files.isEmpty() || !result.isFile() || !result.isReadable() ||
      result.size() != manifest["bytes"].toInteger() ||
      result.lastModified().toMSecsSinceEpoch() != manifest["written"].toInteger())
    return std::nullopt;
  for (auto file = files.begin(); file != files.end(); ++file) {
    const QString state = file->toString();
    if (stateOfInput(file.key(), state.startsWith("sha256")) != state) return std::nullopt;
  }
  // Not the result's own time, or it would be sent over a link again.
  if (QFile used; openToRead(used, manifestPath(key)))
    used.setFileTime(QDateTime::currentDateTimeUtc(), QFile::FileModificationTime);
  return Entry{result.filePath(), manifest["coarseType"].toString()};
}

Result<Entry> add(const QByteArray& key, const Entry& entry, const QJsonObject& files) {
  const QString name = key.toHex() + '.' + QUuid::createUuid().toString(QUuid::Id128) + ".npy";
  QFile result(entry.path);
  if (!result.rename(folder() + '/' + name))
    return machineProblem("Cannot keep a result in " + folder() + ": " + result.errorString() +
                          '.');
  const QJsonObject manifest{{"result", name},
                             {"bytes", result.size()},
                             {"written", QFileInfo(result).lastModified().toMSecsSinceEpoch()},
                             {"coarseType", entry.coarseType},
                             {"files", files}};
  // Without it the result still serves this run.
  std::ignore =
      writeFile(manifestPath(key), QJsonDocument(manifest).toJson(QJsonDocument::Compact));
  return Entry{result.fileName(), entry.coarseType};
}

void trim(const QStringList& inUse, qint64 mostBytes) {
  const QDir cache(folder());
  QFileInfoList results = cache.entryInfoList({"*.npy"}, QDir::Files, QDir::Time);
  // Of a key's results only the newest can be found, and its manifest has the time of its last use.
  QHash<QString, QDateTime> unclaimed;
  for (const QFileInfo& manifest : cache.entryInfoList({"*.json"}, QDir::Files))
    unclaimed[manifest.baseName()] = manifest.lastModified();
  QHash<QString, QDateTime> used;
  for (const QFileInfo& result : std::as_const(results))
    used[result.fileName()] = std::max(result.lastModified(), unclaimed.take(result.baseName()));
  std::ranges::sort(results, std::greater(), [&](const QFileInfo& each) {
    return std::pair(inUse.contains(each.filePath()), used.value(each.fileName()));
  });
  QSet<QString> keys;
  qint64 bytes = 0;
  qsizetype count = 0;
  for (const QFileInfo& result : std::as_const(results)) {
    bytes += result.size();
    if ((++count <= kMostResults && bytes <= mostBytes) || inUse.contains(result.filePath())) {
      keys.insert(result.baseName());
    } else {
      QFile::remove(result.filePath());
    }
  }
  for (const QFileInfo& manifest : cache.entryInfoList({"*.json"}, QDir::Files)) {
    if (!keys.contains(manifest.baseName())) QFile::remove(manifest.filePath());
  }
  // What a process left that was killed while it read the buffers.
  for (const QFileInfo& work : cache.entryInfoList({"work-*"}, QDir::Dirs | QDir::NoSymLinks)) {
    if (work.lastModified().daysTo(QDateTime::currentDateTime()) > 2)
      QDir(work.filePath()).removeRecursively();
  }
}

}  // namespace kernelpad::reference_cache
