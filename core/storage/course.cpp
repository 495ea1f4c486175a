#include "core/storage/course.h"

#include <QDir>
#include <QUrl>

#include "core/analysis/task_condition.h"
#include "core/source/lesson_markup.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

/// Someone may choose their home folder.
constexpr int kMostCourseFolders = 500;

/// QCollator knows no numbers in the C locale.
QString withPaddedNumbers(const QString& name) {
  static const QRegularExpression edge(R"((?<=\d)(?!\d)|(?<!\d)(?=\d))");
  QString padded;
  for (const QString& part : name.toLower().split(edge, Qt::SkipEmptyParts))
    padded += part.front().isDigit() ? part.rightJustified(12, '0') : part;
  return padded;
}

QStringList inCourseOrder(QStringList names) {
  std::ranges::sort(names, {}, withPaddedNumbers);
  return names;
}

/// "03_shared_memory" is "3. Shared memory".
QString sectionTitle(const QString& folderName) {
  static const QRegularExpression numbered(R"(^0*(\d+)[\s_.\-]+(.+))");
  const QRegularExpressionMatch match = numbered.match(folderName);
  QString words = QString(match.hasMatch() ? match.captured(2) : folderName).replace('_', ' ');
  words.front() = words.front().toUpper();
  return match.hasMatch() ? match.captured(1) + ". " + words : words;
}

/// Empty if there is none.
QString mistakeInCondition(const QString& condition, const QString& code) {
  static const QRegularExpression quoted(R"("[^"]*")");
  static const QRegularExpression named(
      R"((?:changed|chose)\s+(\w+)|\b(?!code\b|any\b|all\b|default\b)([A-Za-z_]\w*)(?:\s+is\b|\s+has\b|\.))");
  if (const auto parsed = TaskCondition::parse(condition); !parsed) return parsed.error().message;
  for (auto names = named.globalMatch(QString(condition).remove(quoted)); names.hasNext();) {
    const QString name = names.next().capturedTexts().last();
    if (!code.contains(QRegularExpression(R"(\b(?:let|tune|variant)\s+)" + name + R"(\b)")))
      return "The file has no let, tune or variant named " + name + '.';
  }
  return {};
}

Result<QString> findFigure(const QString& name, const QString& folder,
                           const QString& courseFolder) {
  QString path = QFileInfo(QDir(folder).filePath(QUrl::fromPercentEncoding(name.toUtf8())))
                     .canonicalFilePath();
  if (!path.startsWith(QFileInfo(courseFolder).canonicalFilePath() + '/'))
    return usageProblem("The course's folder has no figure " + name + '.');
  return path;
}

QStringList mistakesIn(const Lesson& lesson) {
  static const QRegularExpression hint(R"(\bHints?(?: \d+)?[*_]*:)");
  static const QRegularExpression task(R"((?m)^ *+(?:[-*+] ++)?\[ \] |<!--\s*+done\s*+:)");
  QStringList sentences;
  for (qsizetype at = 0; at < lesson.text.tasks.size(); ++at) {
    const QString& condition = lesson.text.tasks[at].condition;
    if (const QString why = mistakeInCondition(condition, lesson.text.code);
        !why.isEmpty() && !condition.isEmpty())
      sentences << QString("Task %1 of %2 cannot tick itself. %3")
                       .arg(QString::number(at + 1), lesson.fileName(), why);
  }
  if (lesson.text.explanation.contains(hint))
    sentences
        << lesson.fileName() +
               " has a hint in the middle of a line, which is shown. To hide it, start a new line.";
  if (!lesson.text.hints.filter(task).isEmpty())
    sentences << lesson.fileName() +
                     " has a task, or its done: comment, within a hint. Put it before the hint.";
  for (const QString& figure :
       figuresIn((QStringList{lesson.text.explanation} + lesson.text.hints).join("\n\n"))) {
    if (!findFigure(figure, lesson.folder(), lesson.courseFolder))
      sentences << lesson.fileName() + " has the figure " + figure +
                       ", which is not in the course's folder.";
  }
  return sentences;
}

class CourseReader {
 public:
  explicit CourseReader(Course& course) : course_(course) {}

  void readFolder(const QDir& files, const QStringList& sections) {
    for (const QString& name : inCourseOrder(files.entryList({"*.cu"}, QDir::Files))) {
      if (name.endsWith(".solution.cu", Qt::CaseInsensitive)) continue;
      if (++files_ > Course::kMostLessons) {
        stop(QString("Only the first %1 files are listed.").arg(Course::kMostLessons));
        return;
      }
      readLesson(files, name, sections.join(": "));
    }
    if (sections.size() == Course::kDeepestSection) return;
    for (const QString& name :
         inCourseOrder(files.entryList(QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks))) {
      if (stopped_) return;
      if (++folders_ > kMostCourseFolders) {
        stop(QString("Only the first %1 folders are searched.").arg(kMostCourseFolders));
        return;
      }
      readFolder(files.filePath(name), sections + QStringList{sectionTitle(name)});
    }
  }

 private:
  void stop(const QString& why) {
    course_.troubles << why;
    stopped_ = true;
  }

  std::optional<QString> readText(const QString& path) {
    const Result<TextFile> file = readTextFile(path);
    if (!file) course_.troubles << file.error().message;
    return file ? std::optional(file->text) : std::nullopt;
  }

  void readLesson(const QDir& files, const QString& name, const QString& section) {
    const std::optional<QString> text = readText(files.filePath(name));
    if (!text) return;
    Lesson& lesson = course_.lessons.emplace_back(
        Lesson{files.filePath(name), *text, splitLesson(*text), course_.folder, section});
    course_.troubles += mistakesIn(lesson);
    const QString stem = QFileInfo(name).completeBaseName();
    if (files.exists(stem + ".solution.cu")) {
      if (const auto solution = readText(files.filePath(stem + ".solution.cu")))
        lesson.solution = splitLesson(*solution);
    }
    if (!files.exists("times/" + stem + ".json")) return;
    Result<StoredRun> recorded = readStoredRun(files.filePath("times/" + stem + ".json"));
    if (!recorded) course_.troubles << recorded.error().message;
    if (recorded)
      recorded->variants.removeIf(
          [](const StoredRun::Variant& variant) { return !variant.microseconds; });
    if (recorded && !recorded->variants.isEmpty()) lesson.recorded = *recorded;
  }

  Course& course_;
  qsizetype files_ = 0;
  int folders_ = 0;
  bool stopped_ = false;
};

}  // namespace

Course readCourse(const QString& folder) {
  const QDir files(folder);
  Course course{files.dirName(), folder};
  CourseReader(course).readFolder(files, {});
  if (course.lessons.isEmpty() && course.troubles.isEmpty())
    course.troubles << folder + (files.exists() ? " has no .cu file." : " is not there.");
  return course;
}

Result<QByteArray> readFigure(const QString& name, const QString& folder,
                              const QString& courseFolder) {
  constexpr qint64 kMostFigureBytes = qint64{8} << 20;
  if (folder.isEmpty()) return usageProblem("Save the file to see " + name + '.');
  const Result<QString> path = findFigure(name, folder, courseFolder);
  KERNELPAD_TRY(path);
  return readFile(*path, kMostFigureBytes);
}

}  // namespace kernelpad
