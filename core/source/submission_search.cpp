#include "core/source/submission_search.h"

#include <QDir>
#include <QRegularExpression>

#include <filesystem>

#include "core/base/units.h"
#include "core/source/answer_files.h"
#include "core/source/submission_access.h"

namespace kernelpad {
namespace {

constexpr qsizetype kMostFilesOfStudent = 200;

QString absolutePathOf(const QString& path) {
  return QDir::cleanPath(QFileInfo(path).absoluteFilePath());
}

/// "lee_11" for lee_11_902_scan.cu, as a flat download names each student's files; or else empty.
QString ownerOf(const QString& path) {
  static const QRegularExpression form(R"(^(.+?_\d+)_\d+_.)");
  const QFileInfo file(path);
  const QString owner = form.match(file.fileName()).captured(1).remove("_LATE");
  return owner.isEmpty() ? owner : file.absolutePath() + '/' + owner;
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

bool hasSeveralOwners(const QString& folder) {
  QSet<QString> owners;
  bool hasCuda = false;
  for (const QFileInfo& file : QDir(folder).entryInfoList(QDir::Files)) {
    const QString owner = ownerOf(file.filePath());
    if (owner.isEmpty()) continue;
    owners.insert(owner);
    hasCuda |= file.suffix().toLower() == "cu";
  }
  return hasCuda && owners.size() > 1;
}

class SubmissionSearch {
 public:
  SubmissionSearch(const CompileRequest& exercise, bool alone)
      : exercisePath_(exercise.name), answers_(exercise), alone_(alone) {}

  FoundSubmissions found;

  Result<void> add(const QString& given) {
    const QFileInfo entry(QDir::cleanPath(given));
    if (!entry.exists() && !entry.isSymLink())
      return usageProblem(QString("Cannot read %1: there is no such file or folder.").arg(given));
    if (!entry.isDir()) {
      // A shell's * takes in the students' headers too.
      if (alone_ || !hasHeaderSuffix(given)) {
        addFile(given);
      } else {
        loose_.append(given);
      }
    } else if (!entry.isReadable()) {
      return usageProblem(QString("Cannot read %1: permission is denied.").arg(given));
    } else if ((entry.isSymLink() && !alone_) || isOneStudents(entry.filePath())) {
      addFolder(entry, alone_);
    } else {
      addDownload(entry.filePath());
    }
    return {};
  }

  /// Call it after the last add().
  void accountForOtherFiles() {
    QHash<QString, QString> answersByOwner;
    QSet<QString> owners;
    for (const FoundSubmission& one : std::as_const(found.submissions)) {
      const QString owner = flatOwnerOf(one);
      owners.insert(owner);
      if (!owner.isEmpty() && answers_.hasKernel(one.name)) answersByOwner[owner] = one.name;
    }
    found.submissions.removeIf([&](const FoundSubmission& one) {
      const QString answer = answersByOwner.value(flatOwnerOf(one));
      if (answer.isEmpty() || answers_.hasKernel(one.name)) return false;
      found.warnings << QString("%1 has none of the exercise's kernels, and was left out for %2.")
                            .arg(one.name, answer);
      return true;
    });
    for (const QString& path : std::as_const(loose_)) accountFor(path, owners);
  }

 private:
  static QString flatOwnerOf(const FoundSubmission& one) {
    return one.submission.ownFolder.isEmpty() ? ownerOf(one.name) : QString();
  }

  /// `owners` are those who have a row.
  void accountFor(const QString& path, QSet<QString>& owners) {
    const QString owner = ownerOf(path);
    if (!owner.isEmpty() && !owners.contains(owner)) {
      owners.insert(owner);
      found.submissions.append(
          {path, {}, "No .cu file was handed in. An archive, such as a .zip file, is not opened."});
    } else if (!hasHeaderSuffix(path)) {
      found.warnings << path + " is not a .cu file, and was left out.";
    } else if (owner.isEmpty() && answers_.hasKernel(path) && !isIncluded(path)) {
      warnOfUnmarked(path);
    }
  }

  bool isIncluded(const QString& header) const {
    return std::ranges::any_of(found.submissions, [&](const FoundSubmission& one) {
      return answers_.includes(one.submission.path, header);
    });
  }

  void warnOfUnmarked(const QString& path) {
    found.warnings << path + " has one of the exercise's kernels, and was not marked.";
  }

  bool isOfCourse(const QString& path) const {
    const QString whole = absolutePathOf(path);
    return whole == exercisePath_ || whole == solutionPathOf(exercisePath_);
  }

  QStringList filesOf(const QString& folder) const {
    QStringList files = cudaFilesUnder(folder, kMostFilesOfStudent);
    files.removeIf([this](const QString& path) { return isOfCourse(path); });
    return files;
  }

  bool isOneStudents(const QString& folder) const {
    if (alone_ && !misspeltNamesIn<std::filesystem::directory_iterator>(folder).isEmpty())
      return false;
    if (hasSeveralOwners(folder)) return false;
    const QStringList files = filesOf(folder);
    const auto liesAtTop = [&](const QString& path) {
      return QFileInfo(path).dir() == QDir(folder);
    };
    if (files.size() <= 1) return !alone_ || (files.size() == 1 && liesAtTop(files.first()));
    const QStringList answers = answers_.answersAmong(files);
    const auto isTheAnswer = [&](const QString& path) {
      return liesAtTop(path) && answers_.hasExercisesName(path) && !answers_.isHandout(path);
    };
    const bool named = std::ranges::any_of(files, isTheAnswer);
    return alone_ ? named && answers.size() <= 1 : named || answers.size() <= 1;
  }

  /// Unpacking an archive often puts one more folder around a download.
  bool wrapsDownload(const QFileInfo& folder) const {
    if (folder.isSymLink()) return false;
    if (hasSeveralOwners(folder.filePath())) return true;
    const QStringList answers = answers_.answersAmong(filesOf(folder.filePath()));
    return answers.size() > 1 && std::ranges::none_of(answers, [&](const QString& path) {
             return QFileInfo(path).dir() == QDir(folder.filePath()) &&
                    answers_.hasExercisesName(path);
           });
  }

  void addDownload(const QString& folder) {
    QFileInfoList entries = QDir(folder).entryInfoList(
        QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::Name);
    entries.removeIf([this](const QFileInfo& entry) {
      return isOfCourse(entry.filePath()) || entry.fileName() == "__MACOSX";
    });
    const auto isCuda = [](const QFileInfo& entry) { return entry.suffix().toLower() == "cu"; };
    const auto students = std::ranges::count_if(entries, [&](const QFileInfo& entry) {
      return entry.isDir() || (isCuda(entry) && !answers_.isHandout(entry.filePath()));
    });
    for (const QFileInfo& entry : std::as_const(entries)) {
      if (entry.isDir() && students == 1 && wrapsDownload(entry)) {
        addDownload(entry.filePath());
      } else if (entry.isDir()) {
        addFolder(entry, false);
      } else if (isCuda(entry)) {
        addFile(entry.filePath());
      } else {
        loose_.append(entry.filePath());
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
    const QStringList all = refused ? QStringList() : filesOf(name);
    const QStringList files = answers_.likeliestOf(all);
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
      if (all.size() > 1)
        one.note = QString("The file that was marked is %1.")
                       .arg(QDir(name).relativeFilePath(one.submission.path));
    }
    take(one);
    if (all.isEmpty()) return;
    QStringList code = all;
    for (const QFileInfo& file : QDir(name).entryInfoList(
             {"*.cuh", "*.h", "*.hpp", "*.cpp", "*.cc", "*.c", "*.txt"}, QDir::Files))
      code << file.filePath();
    if (code.size() == 1) return;
    for (const QString& path : answers_.answersAmong(code.mid(0, 2 * kMostFilesOfStudent))) {
      if (absolutePathOf(path) != one.submission.path) warnOfUnmarked(path);
    }
  }

  void take(const FoundSubmission& one) {
    const QString key =
        one.submission.path.isEmpty() ? one.submission.ownFolder : one.submission.path;
    if (!taken_.contains(key)) found.submissions.append(one);
    taken_.insert(key);
  }

  QString exercisePath_;
  AnswerFiles answers_;
  /// Only one path was given.
  bool alone_;
  QSet<QString> taken_;
  /// The files that lie among the submissions, and do not end in .cu.
  QStringList loose_;
};

}  // namespace

Result<FoundSubmissions> findSubmissions(const QStringList& paths, const CompileRequest& exercise) {
  SubmissionSearch search(exercise, paths.size() == 1);
  for (const QString& path : paths) KERNELPAD_TRY(search.add(path));
  search.accountForOtherFiles();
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
