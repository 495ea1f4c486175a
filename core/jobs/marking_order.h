#pragma once

#include "core/base/protected_files.h"
#include "core/model/compilation.h"
#include "core/source/submission_search.h"

namespace kernelpad {

struct MarkingOrder {
  /// With its text. Its name is absolute, or bare for one that lies in no folder.
  CompileRequest exercise;
  /// It must pass, and shows how much work an answer takes.
  std::optional<QString> solution;
  QList<FoundSubmission> submissions;
  /// As in FoundSubmissions.
  QStringList warnings;
  /// By default it follows from all the files, so that marking repeats and yet no submission can
  /// know its inputs.
  std::optional<quint64> seed;
  /// 0 for the defaults. The first two are as in ExaminationBounds.
  qint64 steps = 0;
  double seconds = 0;
  int workers = 0;

  /// Adds the files that no output may replace.
  void protect(ProtectedFiles& files) const;
};

/// Reads the exercise's solution, and finds the submissions that `paths` lead to.
Result<MarkingOrder> markingOrderFor(const CompileRequest& exercise, const QStringList& paths);

/// The default for `seed`.
quint64 seedOf(const MarkingOrder& order);
/// Orders with the same key need only one trial of their exercise.
QByteArray keyOfTrial(const MarkingOrder& order);

}  // namespace kernelpad
