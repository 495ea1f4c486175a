#include "core/engine/programs/build_cache.h"

#include <utime.h>

#include <QDir>
#include <QRegularExpression>
#include <QStandardPaths>
#include <QTemporaryDir>

namespace kernelpad::build_cache {
namespace {

QDir cacheRoot() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) +
         "/kernelpad/programs";
}

void dropOldest() {
  static const QRegularExpression ours(R"(\A(?:[0-9a-f]{40}|new-\w{6})\z)");
  const QFileInfoList all =
      cacheRoot().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks, QDir::Time);
  for (const QFileInfo& entry : all.mid(kMostEntries))
    if (entry.fileName().contains(ours)) QDir(entry.filePath()).removeRecursively();
}

}  // namespace

QString folderFor(const QByteArray& key) { return cacheRoot().filePath(key.toHex()); }

QString find(const QByteArray& key) {
  const QString folder = folderFor(key);
  return utime(QFile::encodeName(folder).constData(), nullptr) == 0 ? folder : QString();
}

Result<QString> store(const QByteArray& key, const QList<std::pair<QString, QByteArray>>& files) {
  const auto refuse = [](const QString& reason) {
    return machineProblem("Cannot keep the program in " + cacheRoot().path() + ": " + reason + '.',
                          "Make room there, or set XDG_CACHE_HOME to another folder.");
  };
  cacheRoot().mkpath(".");
  const QTemporaryDir fresh(cacheRoot().filePath("new-XXXXXX"));
  if (!fresh.isValid()) return refuse(fresh.errorString());
  for (const auto& [name, bytes] : files) {
    QFile file(fresh.filePath(name));
    if (!file.open(QIODevice::WriteOnly) || file.write(bytes) != bytes.size() || !file.flush())
      return refuse(file.errorString());
  }
  // Another process may have just made the same, and be about to use it.
  const QDir entry(folderFor(key));
  const auto isThere = [&](const std::pair<QString, QByteArray>& file) {
    return QFileInfo(entry, file.first).size() == file.second.size();
  };
  if (std::ranges::all_of(files, isThere)) return entry.path();
  QDir(entry).removeRecursively();
  if (!QDir().rename(fresh.path(), entry.path()) && find(key).isEmpty())
    return refuse("its folder cannot be renamed");
  dropOldest();
  return folderFor(key);
}

}  // namespace kernelpad::build_cache
