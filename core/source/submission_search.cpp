#include "core/source/submission_search.h"

#include <QDir>
#include <QRegularExpression>

#include <filesystem>

#include "core/base/units.h"
#include "core/source/experiment.h"
#include "core/source/submission_access.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostFilesOfStudent = 200;

QString absolutePathOf(const QString& path) {
  return QDir::cleanPath(QFileInfo(path).absoluteFilePath());
}

/// Finds a declaration of any kernel that the exercise launches.
QRegularExpression kernelPatternOf(const CompileRequest& exercise) {
  const SourceFile file(exercise.name, bytesToCompile(exercise.text));
  QList<Diagnostic> ignored;
  QStringList names;
  for (const Variant& variant : parseExperiment(file, ignored).variants) {
    for (const LaunchLine& launch : variant.launches)
      names << QRegularExpression::escape(
          QString(launch.kernel.text).section('<', 0, 0).section("::", -1).trimmed());
  }
  return QRegularExpression(R"(\b__global__\b[^;{]{0,200}?\b(?:)" + names.join('|') + R"()\s*\()");
}

constexpr const char* kMisspeltName =
    "A name is not in UTF-8, as happens when an archive from Windows is unpacked. Rename it, and "
    "mark again.";

/// Qt leaves these out of a folder's list, and cannot open them.
template <class Iterator>
QStringList misspeltNamesIn(const QString& folder) {
  QStringList paths;
  std::error_code error;
  for (Iterator each(QFileInfo(folder).filesystemFilePath(), error); !error && each != Iterator();
       each.increment(error)) {
    const QByteArray path = each->path().c_str();
    if (!path.isValidUtf8()) paths << QString::fromUtf8(path);
  }
  std::ranges::sort(paths);
  return paths;
}

class SubmissionSearch {
 public:
  SubmissionSearch(const CompileRequest& exercise, bool alone)
      : exercisePath_(exercise.name), kernel_(kernelPatternOf(exercise)), alone_(alone) {}

  FoundSubmissions found;

  Result<void> add(const QString& given) {
    const QFileInfo entry(QDir::cleanPath(given));
    if (!entry.exists() && !entry.isSymLink())
      return usageProblem(QString("Cannot read %1: there is no such file or folder.").arg(given));
    if (!entry.isDir()) {
      // A shell's * takes in the students' headers too.
      if (alone_ || !hasHeaderSuffix(given)) addFile(given);
    } else if (!entry.isReadable()) {
      return usageProblem(QString("Cannot read %1: permission is denied.").arg(given));
    } else if ((entry.isSymLink() && !alone_) || isOneStudents(entry.filePath())) {
      addFolder(entry, alone_);
    } else {
      addDownload(entry.filePath());
    }
    return {};
  }

 private:
  bool isOfCourse(const QString& path) const {
    const QString whole = absolutePathOf(path);
    return whole == exercisePath_ || whole == solutionPathOf(exercisePath_);
  }

  bool hasExercisesName(const QString& path) const {
    return QFileInfo(path).fileName().compare(QFileInfo(exercisePath_).fileName(),
                                              Qt::CaseInsensitive) == 0;
  }

  QStringList filesOf(const QString& folder) const {
    QStringList files = cudaFilesUnder(folder, kMostFilesOfStudent);
    files.removeIf([this](const QString& path) { return isOfCourse(path); });
    return files;
  }

  QStringList withKernel(QStringList files) const {
    files.removeIf([this](const QString& path) {
      return QFileInfo(path).isSymLink() ||
             !readTextFile(path).value_or(TextFile()).text.contains(kernel_);
    });
    return files;
  }

  bool isOneStudents(const QString& folder) const {
    if (alone_ && !misspeltNamesIn<std::filesystem::directory_iterator>(folder).isEmpty())
      return false;
    const QStringList files = filesOf(folder);
    const auto liesAtTop = [&](const QString& path) {
      return QFileInfo(path).dir() == QDir(folder);
    };
    const auto isTheAnswer = [&](const QString& path) {
      return liesAtTop(path) && hasExercisesName(path);
    };
    if (files.size() <= 1) return !alone_ || (files.size() == 1 && liesAtTop(files.first()));
    if (alone_) return std::ranges::any_of(files, isTheAnswer) && withKernel(files).size() <= 1;
    return std::ranges::any_of(files, isTheAnswer) || withKernel(files).size() <= 1;
  }

  void addDownload(const QString& folder) {
    for (const QFileInfo& entry : QDir(folder).entryInfoList(
             QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::Name)) {
      const QString path = entry.filePath();
      if (isOfCourse(path) || entry.fileName() == "__MACOSX") continue;
      if (entry.isDir()) {
        addFolder(entry, false);
      } else if (entry.suffix().toLower() == "cu") {
        addFile(path);
      } else if (!hasHeaderSuffix(path)) {
        found.skipped.append(path);
      }
    }
    for (const QString& path : misspeltNamesIn<std::filesystem::directory_iterator>(folder))
      found.submissions.append({path, {}, kMisspeltName, false});
  }

  void addFile(const QString& path) { take({path, {absolutePathOf(path)}}); }

  void addFolder(const QFileInfo& folder, bool mayBeLink) {
    const QString name = folder.filePath();
    FoundSubmission one{name, {.ownFolder = absolutePathOf(name)}};
    const bool refused = folder.isSymLink() && !mayBeLink;
    const QStringList files = refused ? QStringList() : likeliestOf(filesOf(name));
    if (refused) {
      one.trouble = "The folder is a link to another. Hand in the files themselves.";
    } else if (files.isEmpty() &&
               !misspeltNamesIn<std::filesystem::recursive_directory_iterator>(name).isEmpty()) {
      one = {name, one.submission, kMisspeltName, false};
    } else if (files.isEmpty()) {
      one.trouble = "The folder has no .cu file. An archive, such as a .zip file, is not opened.";
    } else if (files.size() > 1) {
      one.trouble = QString(
                        "It is not clear whether %1 or %2 is the answer. Hand in one .cu file, "
                        "or call the answer %3.")
                        .arg(QDir(name).relativeFilePath(absolutePathOf(files[0])),
                             QDir(name).relativeFilePath(absolutePathOf(files[1])),
                             QFileInfo(exercisePath_).fileName());
    } else {
      one.submission.path = absolutePathOf(files.first());
    }
    take(one);
  }

  QStringList likeliestOf(QStringList files) const {
    QStringList named = files;
    named.removeIf([this](const QString& path) { return !hasExercisesName(path); });
    if (!named.isEmpty()) files = named;
    const QStringList defining = files.size() > 1 ? withKernel(files) : QStringList();
    return defining.isEmpty() ? files : defining;
  }

  void take(const FoundSubmission& one) {
    const QString key =
        one.submission.path.isEmpty() ? one.submission.ownFolder : one.submission.path;
    if (!taken_.contains(key)) found.submissions.append(one);
    taken_.insert(key);
  }

  QString exercisePath_;
  QRegularExpression kernel_;
  /// Only one path was given.
  bool alone_;
  QSet<QString> taken_;
};

}  // namespace

Result<FoundSubmissions> findSubmissions(const QStringList& paths, const CompileRequest& exercise) {
  SubmissionSearch search(exercise, paths.size() == 1);
  for (const QString& path : paths) KERNELPAD_TRY(search.add(path));
  const qsizetype count = search.found.submissions.size();
  if (count == 0)
    return usageProblem(
        "There is no submission in " + paths.join(", ") + '.',
        "A submission is a .cu file, or a folder with one. Unpack an archive first.");
  if (count > kMostSubmissions)
    return usageProblem(QString("There are %1 submissions, and the limit is %2.")
                            .arg(units::count(count), units::count(kMostSubmissions)));
  return search.found;
}

}  // namespace kernelpad
