#pragma once

#include <QObject>

#include "core/storage/course.h"

namespace kernelpad::ui {

/// What the user has done of each lesson. It is kept in the settings, under the lesson's path and
/// each task's words. So a task that is moved stays ticked, and one that is rewritten does not.
class CourseProgress : public QObject {
  Q_OBJECT

 public:
  /// One for each task.
  static QList<bool> ticked(const Lesson& lesson);
  /// An exercise is done once it has passed, a lesson once its tasks are, and one with no task once
  /// it has been read.
  static bool isDone(const Lesson& lesson);

  void tick(const Lesson& lesson, qsizetype task, bool ticked);
  /// It has passed, or been read.
  void finish(const Lesson& lesson);
  void forget(const QList<Lesson>& lessons);

 signals:
  void changed();

 private:
  void setEntry(const Lesson& lesson, const QString& entry, bool present);
};

}  // namespace kernelpad::ui
