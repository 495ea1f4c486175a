#pragma once

#include <QSet>

#include "core/base/files.h"

namespace kernelpad::ui {

/// The files that went into a build, and whether any has changed since, in a tab or on disk.
class BuiltFiles {
 public:
  /// A file whose text came from its tab.
  void addOpen(const QString& name) { members_.insert(identityOf(name)); }
  void addRead(const QList<FileStamp>& stamps);
  /// It may come before the file is added, since only the build's end tells its headers.
  void noteEdit(const QString& name) { edited_.insert(identityOf(name)); }
  /// True if that makes it outdated.
  bool checkDisk();

  bool outdated() const { return changedOnDisk_ || members_.intersects(edited_); }
  bool has(const QString& name) const { return members_.contains(identityOf(name)); }

 private:
  static QString identityOf(const QString& name);

  QSet<QString> members_;
  QSet<QString> edited_;
  QList<FileStamp> stamps_;
  bool changedOnDisk_ = false;
};

}  // namespace kernelpad::ui
