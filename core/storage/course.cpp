#include "core/storage/course.h"

#include <QDir>

#include "core/source/text_file.h"

namespace kernelpad {
namespace {

/// QCollator knows no numbers in the C locale.
QString withPaddedNumber(const QString& name) {
  static const QRegularExpression number(R"(\d+)");
  const QRegularExpressionMatch match = number.match(name);
  return match.hasMatch() ? QString(name)
                                .replace(match.capturedStart(), match.capturedLength(),
                                         match.captured().rightJustified(12, '0'))
                                .toLower()
                          : name.toLower();
}

}  // namespace

Course readCourse(const QString& folder) {
  const QDir files(folder);
  Course course{files.dirName(), folder};
  QStringList names = files.entryList({"*.cu"}, QDir::Files);
  names.removeIf(
      [](const QString& name) { return name.endsWith(".solution.cu", Qt::CaseInsensitive); });
  std::ranges::sort(names, {}, withPaddedNumber);
  if (names.isEmpty())
    course.troubles << folder + (files.exists() ? " has no .cu file." : " is not there.");
  if (names.size() > Course::kMostLessons)
    course.troubles << QString("Only the first %1 files are listed.").arg(Course::kMostLessons);
  const auto read = [&](const QString& name) -> std::optional<LessonText> {
    const Result<TextFile> file = readTextFile(files.filePath(name));
    if (!file) course.troubles << file.error().message;
    return file ? std::optional(splitLesson(file->text)) : std::nullopt;
  };
  for (const QString& name : names.mid(0, Course::kMostLessons)) {
    const std::optional<LessonText> text = read(name);
    if (!text) continue;
    Lesson& lesson = course.lessons.emplace_back(Lesson{name, *text});
    const QString stem = QFileInfo(name).completeBaseName();
    if (files.exists(stem + ".solution.cu")) lesson.solution = read(stem + ".solution.cu");
    if (!files.exists("times/" + stem + ".json")) continue;
    Result<StoredRun> recorded = readStoredRun(files.filePath("times/" + stem + ".json"));
    if (!recorded) course.troubles << recorded.error().message;
    if (recorded)
      recorded->variants.removeIf(
          [](const StoredRun::Variant& variant) { return !variant.microseconds; });
    if (recorded && !recorded->variants.isEmpty()) lesson.recorded = *recorded;
  }
  return course;
}

}  // namespace kernelpad
