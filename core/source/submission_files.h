#pragma once

#include "core/model/examination.h"

namespace kernelpad {

/// A submission with its headers, as plainSubmissionText() gives them. They are named as if they
/// lay in a folder that no machine has, so that no message gives a path away and nothing else is
/// found.
struct SubmissionFiles {
  static constexpr const char* kFolder = "/kernelpad-submission";
  static constexpr const char* kMainFile = "/kernelpad-submission/submission.cu";

  /// With its comments and its //> lines.
  QString original;
  QByteArray text;
  QList<HeaderText> headers;
  /// The first text that is no C++, as pasting brings in. It is told only if compiling fails.
  std::optional<Diagnostic> pasted;
};

/// `courseFolders` are the exercise's own and its include folders, and `cudaFolders` those of
/// CUDA's headers. The error is a sentence for the student.
tl::expected<SubmissionFiles, Diagnostic> readSubmission(const Submission& submission,
                                                         const CompiledExercise& exercise,
                                                         const QStringList& courseFolders,
                                                         const QStringList& cudaFolders);

}  // namespace kernelpad
