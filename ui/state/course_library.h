#pragma once

#include "core/storage/course.h"

namespace kernelpad::ui {

/// The built-in lessons and exercises, and the folders that the user has added.
class CourseLibrary {
 public:
  /// They are read at the first call, and after reload().
  const QList<Course>& courses() const;
  void reload() { courses_.reset(); }
  /// Each is remembered for the next start.
  void add(const QString& folder);
  void remove(const QString& folder);
  static bool isBuiltIn(const Course& course) { return course.folder.startsWith(':'); }

  /// The lesson of this path, or the one that is `later` places after it in its course; else null.
  const Lesson* find(const QString& path, qsizetype later = 0) const;
  /// The first that has this very explanation, or null.
  const Lesson* explainedBy(const QString& explanation) const;
  /// The times of a lesson that has this very code, or null.
  const StoredRun* recordedFor(const QByteArray& codeDigest) const;

 private:
  mutable std::optional<QList<Course>> courses_;
};

}  // namespace kernelpad::ui
