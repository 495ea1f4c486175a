#pragma once

#include "core/source/lesson_text.h"
#include "core/storage/stored_run.h"

namespace kernelpad {

struct Lesson {
  QString fileName;
  LessonText text;
  /// Of NAME.solution.cu, which makes it an exercise.
  std::optional<LessonText> solution;
  /// Of times/NAME.json, if that has any.
  std::optional<StoredRun> recorded;

  QString title() const { return text.title.isEmpty() ? fileName : text.title; }
};

struct Course {
  QString title;
  QString folder;
  /// By their files' names, with numbers in them in order.
  QList<Lesson> lessons;
  /// A sentence for each file that could not be read.
  QStringList troubles;

  static constexpr qsizetype kMostLessons = 500;
};

/// The .cu files of a folder or a resource.
Course readCourse(const QString& folder);

}  // namespace kernelpad
