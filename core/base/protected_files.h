#pragma once

#include <QHash>

#include "core/base/problem.h"

namespace kernelpad {

/// The files that no output may replace. They are known by what they are and not by their paths, so
/// links and relative paths make no difference.
class ProtectedFiles {
 public:
  /// `role` completes "PATH is ...", as "the source file" does.
  void add(const QString& path, const QString& role);
  /// For inputs whose names are not known: every file that is there and has one of these endings.
  void addSuffixes(const QStringList& suffixes, const QString& role);
  /// Takes a file out again, under all its names.
  void remove(const QString& path);

  /// Refuses an output that would replace one of these files, or whose folder is not there. It is
  /// one of them from then on, so that no later output replaces it. A pipe or a device passes, and
  /// so does an empty path.
  Result<void> addOutput(const QString& path);

 private:
  QHash<QString, QString> rolesByIdentity_;
  QHash<QString, QString> rolesBySuffix_;
};

}  // namespace kernelpad
