#pragma once

#include <QFileInfo>

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {

/// The folders whose files may run host code. Trust is for one folder, and not for those below it.
/// The settings are read each time, so trust that one window withdraws is gone from all.
class TrustedFolders : public QObject {
  Q_OBJECT

 public:
  static TrustedFolders& instance() {
    static TrustedFolders folders;
    return folders;
  }

  /// The folder to trust for a file, with no links in its path. Empty for a bare name, as unsaved
  /// text has, and for a resource.
  static QString folderOf(const QString& file) {
    return file.startsWith('/') ? QFileInfo(QFileInfo(file).path()).canonicalFilePath() : QString();
  }

  static QStringList paths() { return QSettings().value(kKey).toStringList(); }
  static bool trusts(const QString& file) {
    const QString folder = folderOf(file);
    return !folder.isEmpty() && paths().contains(folder);
  }
  void trustFolderOf(const QString& file) {
    if (!folderOf(file).isEmpty() && !trusts(file)) set(paths() << folderOf(file));
  }
  void withdraw(const QString& folder) {
    if (QStringList kept = paths(); kept.removeAll(folder) > 0) set(kept);
  }

 signals:
  void changed();

 private:
  static constexpr const char* kKey = "hostCode/trustedFolders";

  void set(const QStringList& folders) {
    storeSetting(kKey, folders);
    emit changed();
  }
};

}  // namespace kernelpad::ui
