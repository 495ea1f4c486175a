#pragma once

#include "core/model/examination.h"

namespace kernelpad {

struct FoundSubmission {
  /// The student's file or folder, as the paths that were given lead to it.
  QString name;
  Submission submission;
  /// Why it has no file to mark, in sentences; or empty.
  QString trouble;
  bool studentsFault = true;
  /// For the student: which of several files is marked. Mostly empty.
  QString note;
};

struct FoundSubmissions {
  QList<FoundSubmission> submissions;
  /// Sentences on the files that are left out, with their names as they are.
  QStringList warnings;
};

constexpr qsizetype kMostSubmissions = 10'000;

/// Each path is a student's file or folder, or a folder of those. `exercise` has its name and text.
Result<FoundSubmissions> findSubmissions(const QStringList& paths, const CompileRequest& exercise);

}  // namespace kernelpad
