#pragma once

#include <QDirIterator>
#include <QJsonArray>
#include <QJsonObject>

#include "core/base/files.h"
#include "tests/support/lab.h"

namespace kernelpad::test {

/// Where the files of tests/data/release-0.2.0 were made. Its history names them by this path.
inline const QString kReleaseFolder = "/tmp/kernelpad-0.2.0";

/// A copy of what release 0.2.0 stored, which is the user's data folder while this lasts. Its
/// settings and drafts name the files of the copy.
class EarlierRelease : public Folder {
 public:
  EarlierRelease() {
    const QDir stored(":/release-0.2.0");
    for (QDirIterator files(stored.path(), QDir::Files, QDirIterator::Subdirectories);
         files.hasNext();) {
      const QString name = stored.relativeFilePath(files.next());
      QByteArray bytes = resource("release-0.2.0/" + name);
      if (name.endsWith(".conf") || name.contains("/drafts/"))
        bytes.replace(kReleaseFolder.toUtf8(), path().toUtf8());
      QDir(path()).mkpath(QFileInfo(name).path());
      put(name, bytes);
    }
  }

  static constexpr const char* kHistory = "data/kernelpad/history/runs.sqlite";

 private:
  ScopedVariable data_{"XDG_DATA_HOME", filePath("data")};
};

/// The paths of the values in `earlier` that `now` lacks or has changed. `now` may have more keys.
inline QStringList lostValues(const QJsonValue& earlier, const QJsonValue& now,
                              const QString& path = {}) {
  QStringList lost;
  if (earlier.isObject()) {
    for (const QString& key : earlier.toObject().keys())
      lost += lostValues(earlier[key], now[key], path + '/' + key);
  } else if (earlier.isArray() && now.isArray() &&
             earlier.toArray().size() == now.toArray().size()) {
    for (qsizetype at = 0; at < earlier.toArray().size(); ++at)
      lost += lostValues(earlier[at], now[at], path + '/' + QString::number(at));
  } else if (earlier != now) {
    lost.append(path);
  }
  return lost;
}

}  // namespace kernelpad::test
