#include "core/source/submission_access.h"

#include <QDir>
#include <QRegularExpression>

#include <filesystem>

namespace kernelpad {
namespace {

bool isOnDisk(const QString& path) { return path.startsWith('/'); }

QString realPathOf(const QString& path) {
  return isOnDisk(path) ? QFileInfo(path).canonicalFilePath() : QString();
}

/// Empty unless it lies below the folder.
QString pathBelow(const QString& folder, const QString& path) {
  const QString start = folder.endsWith('/') ? folder : folder + '/';
  return !folder.isEmpty() && path.startsWith(start) ? path.mid(start.size()) : QString();
}

bool isHiddenPath(const QString& relative) { return ('/' + relative).contains("/."); }

/// In a folder that others use too, a subfolder with a .cu file may be another student's.
bool isSharedHeader(const QString& folder, const QString& path) {
  const QString relative = pathBelow(folder, path);
  if (relative.isEmpty() || !hasHeaderSuffix(relative) || isHiddenPath(relative)) return false;
  return !relative.contains('/') ||
         cudaFilesUnder(QDir(folder).filePath(relative.section('/', 0, 0)), 1).isEmpty();
}

/// The length of the whole words with which both names start.
qsizetype sharedWords(const QString& one, const QString& other) {
  qsizetype whole = 0;
  for (qsizetype at = 0; at < std::min(one.size(), other.size()); ++at) {
    const bool ends = !one[at].isLetterOrNumber() && !other[at].isLetterOrNumber();
    if (ends) whole = at;
    if (one[at] != other[at]) break;
  }
  return whole;
}

void collectCudaFiles(const QDir& folder, int depth, qsizetype most, QStringList& found) {
  constexpr int kDeepest = 8;
  for (const QFileInfo& entry :
       folder.entryInfoList(QDir::AllEntries | QDir::System | QDir::NoDotAndDotDot, QDir::Name)) {
    if (found.size() >= most) return;
    if (!entry.isDir() && entry.suffix().toLower() == "cu") found.append(entry.filePath());
    if (entry.isDir() && !entry.isSymLink() && depth < kDeepest && entry.fileName() != "__MACOSX")
      collectCudaFiles(entry.filePath(), depth + 1, most, found);
  }
}

}  // namespace

QString solutionPathOf(const QString& exercisePath) {
  const QString suffix = QFileInfo(exercisePath).suffix();
  return (suffix.isEmpty() ? exercisePath : exercisePath.chopped(suffix.size() + 1)) +
         ".solution.cu";
}

bool hasHeaderSuffix(const QString& path) {
  return QStringList{"h", "hh", "hpp", "hxx", "cuh", "inc", "inl"}.contains(
      QFileInfo(path).suffix(), Qt::CaseInsensitive);
}

QStringList cudaFilesUnder(const QString& folder, qsizetype most) {
  QStringList found;
  collectCudaFiles(folder, 0, most, found);
  return found;
}

SubmissionAccess::SubmissionAccess(const Submission& submission, const CompiledExercise& exercise,
                                   const QStringList& courseFolders)
    : path_(submission.path), exercisePath_(exercise.source.name) {
  named_.own = submission.ownFolder;
  if (isOnDisk(path_) && named_.own.isEmpty()) named_.beside = QFileInfo(path_).path();
  real_ = {realPathOf(named_.own), realPathOf(named_.beside)};
  for (const QString& folder : courseFolders) {
    named_.course << QDir::cleanPath(folder);
    real_.course << realPathOf(folder);
  }
  for (const QString& header : exercise.headers) {
    named_.courseHeaders << header;
    real_.courseHeaders << realPathOf(header);
  }
}

bool SubmissionAccess::mayReadItself() const {
  if (!QFileInfo(path_).isSymLink()) return true;
  return !pathBelow(real_.own, realPathOf(path_)).isEmpty();
}

bool SubmissionAccess::mayInclude(const QString& path) const {
  if (!allows(path, named_)) return false;
  const QFileInfo file(path);
  if (!file.exists()) return !file.isSymLink();
  std::error_code ignored;
  return allows(file.canonicalFilePath(), real_) &&
         !std::filesystem::equivalent(file.filesystemFilePath(),
                                      QFileInfo(solutionPathOf(exercisePath_)).filesystemFilePath(),
                                      ignored);
}

bool SubmissionAccess::allows(const QString& path, const Folders& folders) const {
  if (QFileInfo(path).fileName().contains(".solution.", Qt::CaseInsensitive)) return false;
  if (folders.courseHeaders.contains(path)) return true;
  if (const QString own = pathBelow(folders.own, path); !own.isEmpty())
    return !isHiddenPath(own) && (hasHeaderSuffix(own) || own.endsWith(".cu", Qt::CaseInsensitive));
  if (QFileInfo(path).path() == folders.beside && belongsToNeighbour(path)) return false;
  const auto holds = [&](const QString& folder) { return !pathBelow(folder, path).isEmpty(); };
  const auto offers = [&](const QString& folder) {
    return isSharedHeader(folder, path) &&
           !pathBelow(folder, path).contains("solution", Qt::CaseInsensitive);
  };
  if (std::ranges::any_of(folders.course, offers)) return true;
  // What the course holds back is not to be had by lying in the course's folder.
  const bool inCourse = folders.course.contains(folders.beside) && holds(folders.beside);
  return !inCourse && isSharedHeader(folders.beside, path);
}

/// A flat download tells whose each file is by the start of its name.
bool SubmissionAccess::belongsToNeighbour(const QString& path) const {
  const QFileInfo header(path);
  const qsizetype own = sharedWords(header.fileName(), QFileInfo(path_).fileName());
  return std::ranges::any_of(
      header.dir().entryList({"*.cu"}, QDir::Files), [&](const QString& name) {
        const QString other = QDir(named_.beside).filePath(name);
        return other != exercisePath_ && other != solutionPathOf(exercisePath_) &&
               sharedWords(header.fileName(), name) > own;
      });
}

QString SubmissionAccess::renamedHeader(const QString& name) const {
  if (named_.beside.isEmpty() || name.contains('/')) return {};
  const QDir folder(named_.beside);
  // A file that is handed in again becomes tile-1.h, and has a later number.
  static const QRegularExpression again(R"(-\d+(?=\.\w+$))");
  const QString ending = '_' + name;
  for (const QString& each : folder.entryList(QDir::Files, QDir::Name | QDir::Reversed)) {
    if ((each.endsWith(ending) || QString(each).remove(again).endsWith(ending)) &&
        sharedWords(each, QFileInfo(path_).fileName()) > 0 && mayInclude(folder.filePath(each)))
      return folder.filePath(each);
  }
  return {};
}

}  // namespace kernelpad
