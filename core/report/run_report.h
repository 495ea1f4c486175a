#pragma once

#include "core/report/assessment.h"

namespace kernelpad {

/// A run as far as it got, with all that is said of it in a file.
struct RunReport {
  /// Its device has no id if none was chosen.
  CompileRequest source;

  Compilation compilation;
  std::optional<RunResult> run;
  QList<Assessment> assessments;

  /// Null for a variant that has none.
  const Assessment* assessmentOf(const QString& variant) const {
    const auto found = std::ranges::find(assessments, variant, &Assessment::variant);
    return found != assessments.end() ? &*found : nullptr;
  }
};

}  // namespace kernelpad
