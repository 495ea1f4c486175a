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
};

struct FoundSubmissions {
  QList<FoundSubmission> submissions;
  /// What lies among them and is neither a .cu file nor a header.
  QStringList skipped;
};

constexpr qsizetype kMostSubmissions = 10'000;

/// Each path is a student's file or folder, or a folder of those. `exercise` has its name and text.
Result<FoundSubmissions> findSubmissions(const QStringList& paths, const CompileRequest& exercise);

}  // namespace kernelpad
