#pragma once

#include <QHash>

#include "core/model/compilation.h"

namespace kernelpad {

/// Tells by their names and contents which files may be answers to an exercise. It reads each once.
class AnswerFiles {
 public:
  /// `exercise` has its name and text.
  explicit AnswerFiles(const CompileRequest& exercise);

  bool hasExercisesName(const QString& path) const;
  /// It is the exercise as it was handed out, but for blanks.
  bool isHandout(const QString& path) const { return factsOf(path).handout; }
  /// It defines a kernel that the exercise launches, or includes a file that does.
  bool hasKernel(const QString& path) const;
  /// A learning platform may have put more before the header's name.
  bool includes(const QString& path, const QString& header) const;

  /// Those that have a kernel, and are neither the handout nor included by another.
  QStringList answersAmong(const QStringList& files) const;
  /// Of one student's files. Several are left only if nothing tells them apart.
  QStringList likeliestOf(QStringList files) const;

 private:
  struct Facts {
    bool handout = false;
    bool definesKernel = false;
    /// As they stand between the quotes.
    QStringList includes;
  };

  Facts factsOf(const QString& path) const;
  /// The file and all that it includes, by their absolute paths.
  QStringList partsOf(const QString& path) const;
  QStringList withoutParts(QStringList files) const;

  QString exerciseName_;
  QString handout_;
  QByteArrayList kernels_;
  mutable QHash<QString, Facts> facts_;
};

}  // namespace kernelpad
