#pragma once

#include <QJsonObject>

#include "core/base/problem.h"
#include "core/model/counters.h"

namespace kernelpad {

/// One thing that is wrong with a submission.
struct MarkReason {
  /// Sentences for the student, which start with the line if there is one.
  QString text;
  /// In the submission's own file.
  std::optional<int> line;
};

/// A `require` line, with the figure that missed it by most or else that of the exercise's own
/// size.
struct MarkedLimit {
  Counter count{};
  /// "<=", ">=" or "==".
  QString relation;
  double limit = 0;
  double figure = 0;
  /// As "with n = 33", or empty for the exercise's own values.
  QString where;
  /// The submission's line that adds most to a figure that is too high.
  std::optional<int> line;

  /// 0 if it is met.
  double missedBy() const;
  bool met() const { return missedBy() == 0; }
};

struct SubmissionMark {
  /// In the order in which a table sorts them.
  enum class Outcome {
    Passed,
    MissedLimit,
    Warning,
    Wrong,
    Fault,
    Overran,
    DoesNotCompile,
    Refused,
    /// The machine failed, or marking was stopped, so nothing is known of the submission.
    Unmarked
  };

  /// As the paths that were given lead to the student's file or folder.
  QString name;
  /// The absolute path of the file that was marked, or empty.
  QString path;
  Outcome outcome = Outcome::Unmarked;
  /// From 0 to 1, which only a pass has.
  double score = 0;
  /// The exercise's own values count as one of the cases.
  int casesRight = 0;
  int cases = 0;
  /// False if the exercise has the same inputs with every seed.
  bool randomInputs = true;
  QList<MarkReason> reasons;
  /// Empty while any value is wrong.
  QList<MarkedLimit> limits;
  /// Sentences that do not bear on the mark.
  QStringList notes;

  bool passed() const { return outcome == Outcome::Passed; }
  bool marked() const { return outcome != Outcome::Unmarked; }
};

/// The marking of some submissions, as far as it has come.
struct Marking {
  enum class Stage { CheckingExercise, Marking, Finished, Stopped };

  Stage stage = Stage::CheckingExercise;
  QString exercise;
  /// The others follow from it.
  quint64 seed = 0;
  qint64 steps = 0;
  double seconds = 0;
  /// One for each submission, from the start.
  QList<SubmissionMark> marks;
  /// How many of those have had their turn.
  qsizetype done = 0;
  /// Sentences for whoever set the exercise.
  QStringList warnings;
  /// Why nothing, or no more, could be marked.
  std::optional<Problem> problem;

  bool busy() const { return stage < Stage::Finished; }
  bool markedAll() const { return !problem && std::ranges::all_of(marks, &SubmissionMark::marked); }
};

namespace phrases {

/// "Passed", "Missed a limit".
QString outcome(SubmissionMark::Outcome outcome);
/// "Limit missed: bank_conflicts is 3,968, and must be at most 16. That is 3,952 too many."
/// A sentence then says what is counted.
QString markedLimit(const MarkedLimit& limit);
/// "at most 16"
QString demand(const MarkedLimit& limit);
/// That its results are right, if they are; else empty.
QString whatIsRight(const SubmissionMark& mark);
/// All that the student is told, a paragraph an item.
QStringList feedback(const SubmissionMark& mark);
/// "Marked 12 of 200", or at the end "143 of 200 submissions passed."
QString progress(const Marking& marking);
/// Text from a submission or a file's name, with nothing that a terminal would act on.
QString printable(const QString& text);

}  // namespace phrases

QByteArray marksAsCsv(const Marking& marking);
QJsonObject marksAsJson(const Marking& marking);

}  // namespace kernelpad
