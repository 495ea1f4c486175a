#include "ui/state/course_library.h"

#include <QDir>
#include <QSettings>

#include "ui/kit/settings_writer.h"

namespace kernelpad::ui {
namespace {

constexpr const char* kCoursesKey = "lessons/folders";

QStringList addedFolders() { return QSettings().value(kCoursesKey).toStringList(); }

}  // namespace

const QList<Course>& CourseLibrary::courses() const {
  if (courses_) return *courses_;
  courses_.emplace();
  for (const QString& folder : addedFolders()) courses_->append(readCourse(folder));
  for (const QString& title : QStringList{"Lessons", "Exercises"})
    courses_->emplace_back(readCourse(":/kernels/" + title.toLower())).title = title;
  return *courses_;
}

void CourseLibrary::add(const QString& folder) {
  QStringList folders = addedFolders() << QDir(folder).absolutePath();
  folders.removeDuplicates();
  storeSetting(kCoursesKey, folders);
  reload();
}

void CourseLibrary::remove(const QString& folder) {
  QStringList folders = addedFolders();
  folders.removeAll(folder);
  storeSetting(kCoursesKey, folders);
  reload();
}

const Lesson* CourseLibrary::find(const QString& path, qsizetype later) const {
  for (const Course& course : courses()) {
    const auto found = std::ranges::find(course.lessons, path, &Lesson::path);
    if (course.lessons.end() - found > later) return &found[later];
  }
  return nullptr;
}

const Lesson* CourseLibrary::explainedBy(const QString& explanation) const {
  for (const Course& course : courses()) {
    for (const Lesson& lesson : course.lessons) {
      if (lesson.text.explanation == explanation) return &lesson;
    }
  }
  return nullptr;
}

const StoredRun* CourseLibrary::recordedFor(const QByteArray& codeDigest) const {
  for (const Course& course : courses()) {
    for (const Lesson& lesson : course.lessons) {
      if (lesson.recorded && lesson.recorded->codeDigest == codeDigest) return &*lesson.recorded;
    }
  }
  return nullptr;
}

}  // namespace kernelpad::ui
