#pragma once

#include "core/source/lesson_text.h"
#include "core/storage/stored_run.h"

namespace kernelpad {

struct Lesson {
  /// Of a file, or of a resource.
  QString path;
  /// The whole of that file.
  QString source;
  LessonText text;
  /// Of the course that it is in.
  QString courseFolder;
  /// The title of its subfolder; empty if it lies in the course's own.
  QString section;
  /// Of NAME.solution.cu, which makes it an exercise.
  std::optional<LessonText> solution;
  /// Of times/NAME.json beside it, if that has any.
  std::optional<StoredRun> recorded;

  QString fileName() const { return path.section('/', -1); }
  QString folder() const { return path.section('/', 0, -2); }
  QString title() const { return text.title.isEmpty() ? fileName() : text.title; }
  bool builtIn() const { return path.startsWith(':'); }
};

struct Course {
  QString title;
  QString folder;
  /// By their names, with numbers in them in order. A folder's own come before its subfolders'.
  QList<Lesson> lessons;
  /// A sentence for each file that could not be read, and each mistake in a lesson's text.
  QStringList troubles;

  static constexpr qsizetype kMostLessons = 500;
  static constexpr int kDeepestSection = 3;
};

/// The .cu files of a folder or a resource, and of its subfolders. Links to folders are not
/// followed.
Course readCourse(const QString& folder);

/// The bytes of a figure that a lesson in `folder` names. It must lie within `courseFolder`.
Result<QByteArray> readFigure(const QString& name, const QString& folder,
                              const QString& courseFolder);

}  // namespace kernelpad
