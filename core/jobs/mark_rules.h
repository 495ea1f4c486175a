#pragma once

#include "core/model/examination.h"
#include "core/report/marks.h"

/// What passes, what each mistake costs, and what the student is told.
namespace kernelpad {

/// The mark lacks its name and its path. Doubts about the exercise's own checks are not the
/// student's fault, and are added to `doubts`.
SubmissionMark markOf(const Examination& examination, const Program& exercise, QStringList& doubts);

SubmissionMark markOf(const Overrun& overrun, const ExaminationBounds& bounds);

/// With no score, and this one reason.
SubmissionMark failedMark(SubmissionMark::Outcome outcome, const QString& reason);

}  // namespace kernelpad
