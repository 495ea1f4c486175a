#include "core/engine/programs/build_cache.h"

#include <utime.h>

#include <QCryptographicHash>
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

/// The name of an empty file that an entry has for as long as its other files are as they were
/// made.
QString sealOf(const QString& folder) {
  QCryptographicHash hash(QCryptographicHash::Sha1);
  for (const QFileInfo& entry : QDir(folder).entryInfoList(
           {"*.o", "*.out", "*.cbor"}, QDir::Files | QDir::Hidden, QDir::Name)) {
    QFile file(entry.filePath());
    if (file.open(QIODevice::ReadOnly)) hash.addData(&file);
  }
  return hash.result().toHex() + ".seal";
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
  const bool whole = QFileInfo::exists(folder + '/' + sealOf(folder));
  return whole && utime(QFile::encodeName(folder).constData(), nullptr) == 0 ? folder : QString();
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
  QFile seal(fresh.filePath(sealOf(fresh.path())));
  if (!seal.open(QIODevice::WriteOnly)) return refuse(seal.errorString());
  // Another process may have just made the same, and be about to use it.
  if (!find(key).isEmpty()) return folderFor(key);
  const QDir entry(folderFor(key));
  QDir(entry).removeRecursively();
  if (!QDir().rename(fresh.path(), entry.path()) && find(key).isEmpty())
    return refuse("its folder cannot be renamed");
  dropOldest();
  return folderFor(key);
}

}  // namespace kernelpad::build_cache
