#pragma once

#include "core/model/examination.h"
#include "core/report/marks.h"

/// What passes, what each mistake costs, and what the student is told.
namespace kernelpad {

/// What the rules must know of an exercise, beside its program.
struct ExerciseTraits {
  bool randomInputs = true;
  /// Its solution makes no atomic on global memory.
  bool needsNoAtomics = false;
};

/// The exercise's own values count as one.
inline int caseCountOf(const Program& exercise) {
  return static_cast<int>(exercise.cases.size()) + 1;
}

/// Whether any of its runs made an atomic on global memory.
bool usesGlobalAtomics(const Examination& examination);

/// The mark lacks its name and its path. Doubts about the exercise's own checks are not the
/// student's fault, and are added to `doubts`.
SubmissionMark markOf(const Examination& examination, const Program& exercise,
                      const ExerciseTraits& traits, QStringList& doubts);

SubmissionMark markOf(const Overrun& overrun, const ExaminationBounds& bounds);

/// With no score, and this one reason.
SubmissionMark failedMark(SubmissionMark::Outcome outcome, const QString& reason);

}  // namespace kernelpad
