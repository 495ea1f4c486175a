#pragma once

#include "core/model/examination.h"

namespace kernelpad {

/// Where NAME.cu has its solution, whether or not that is there.
QString solutionPathOf(const QString& exercisePath);
bool hasHeaderSuffix(const QString& path);
/// The .cu files in a folder and below it, in order. It follows no link to a folder, and leaves out
/// what is hidden. It stops after `most`.
QStringList cudaFilesUnder(const QString& folder, qsizetype most);

/// Says which files a submission may read. All paths are absolute and clean.
class SubmissionAccess {
 public:
  /// `courseFolders` are the exercise's own and its include folders.
  SubmissionAccess(const Submission& submission, const CompiledExercise& exercise,
                   const QStringList& courseFolders);

  /// The submission's own file, unless a link leads it elsewhere.
  bool mayReadItself() const;
  /// The answer does not show whether a file is there, and it holds for a link's target too.
  bool mayInclude(const QString& path) const;
  /// What a learning platform may have made of this header's name beside the submission, or empty.
  QString renamedHeader(const QString& name) const;

 private:
  struct Folders {
    QString own;
    QString beside;
    QStringList course;
    QStringList courseHeaders;
  };

  bool allows(const QString& path, const Folders& folders) const;
  bool belongsToNeighbour(const QString& path) const;

  QString path_;
  QString exercisePath_;
  /// As they were named, and with their links followed.
  Folders named_;
  Folders real_;
};

}  // namespace kernelpad
