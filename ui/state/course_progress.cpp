#include "ui/state/course_progress.h"

#include <QCryptographicHash>

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kFinishedEntry = "finished";

QString shortDigest(const QString& text) {
  return QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Sha1).left(8).toHex();
}

QString progressKey(const Lesson& lesson) { return "progress/" + shortDigest(lesson.path); }

QStringList entriesOf(const Lesson& lesson) {
  return QSettings().value(progressKey(lesson)).toStringList();
}

}  // namespace

QList<bool> CourseProgress::ticked(const Lesson& lesson) {
  const QStringList entries = entriesOf(lesson);
  QList<bool> ticks;
  for (const LessonTask& task : lesson.text.tasks)
    ticks << entries.contains(shortDigest(task.text));
  return ticks;
}

bool CourseProgress::isDone(const Lesson& lesson) {
  return lesson.solution || lesson.text.tasks.isEmpty() ? entriesOf(lesson).contains(kFinishedEntry)
                                                        : !ticked(lesson).contains(false);
}

void CourseProgress::tick(const Lesson& lesson, qsizetype task, bool ticked) {
  setEntry(lesson, shortDigest(lesson.text.tasks[task].text), ticked);
}

void CourseProgress::finish(const Lesson& lesson) { setEntry(lesson, kFinishedEntry, true); }

void CourseProgress::setEntry(const Lesson& lesson, const QString& entry, bool present) {
  QStringList entries = entriesOf(lesson);
  if (entries.contains(entry) == present) return;
  entries.removeAll(entry);
  if (present) entries.append(entry);
  storeSetting(progressKey(lesson), entries);
  emit changed();
}

void CourseProgress::forget(const QList<Lesson>& lessons) {
  changeSettings([&](QSettings& settings) {
    for (const Lesson& lesson : lessons) settings.remove(progressKey(lesson));
  });
  emit changed();
}

}  // namespace kernelpad::ui
