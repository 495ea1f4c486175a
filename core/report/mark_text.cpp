#include <QRegularExpression>

#include <cmath>

#include "core/base/units.h"
#include "core/report/marks.h"

namespace kernelpad {

double MarkedLimit::missedBy() const {
  if (relation == "==") return std::abs(figure - limit);
  return std::max(0.0, relation == ">=" ? std::ceil(limit) - figure : figure - std::floor(limit));
}

namespace phrases {
namespace {

QString countText(double count) {
  return count == std::floor(count) && count < 0x1p62 ? units::count(static_cast<qint64>(count))
                                                      : QString::number(count);
}

}  // namespace

QString outcome(SubmissionMark::Outcome outcome) {
  using enum SubmissionMark::Outcome;
  static const QHash<SubmissionMark::Outcome, QString> names = {
      {Passed, "Passed"},
      {MissedLimit, "Missed a limit"},
      {Warning, "Right, with a warning"},
      {Wrong, "Wrong values"},
      {Fault, "Fault"},
      {Overran, "Stopped"},
      {DoesNotCompile, "Does not compile"},
      {Refused, "Refused"},
      {Unmarked, "Not marked"}};
  return names.value(outcome);
}

QString demand(const MarkedLimit& limit) {
  if (limit.relation == "==") return "exactly " + countText(limit.limit);
  return limit.relation == ">=" ? "at least " + countText(std::ceil(limit.limit))
                                : "at most " + countText(std::floor(limit.limit));
}

QString markedLimit(const MarkedLimit& limit) {
  const CounterInfo& counter = infoOf(limit.count);
  const QString figures = QString("%1 is %2%3, and must be %4.")
                              .arg(counter.key, countText(limit.figure),
                                   limit.where.isEmpty() ? "" : ' ' + limit.where, demand(limit));
  if (limit.met()) return "Limit met: " + figures;
  QString meaning = counter.meaning;
  // The table's own sentence needs the word "wavefront", which a student may not have met.
  if (limit.count == Counter::BankConflicts)
    meaning =
        "The extra turns that shared memory takes when lanes of a warp want different words of one "
        "bank.";
  if (meaning.size() > 1 && !meaning[1].isUpper()) meaning[0] = meaning[0].toLower();
  return QString("Limit missed: %1 That is %2 too %3. It counts %4%5")
      .arg(figures, countText(limit.missedBy()), limit.figure > limit.limit ? "many" : "few",
           meaning, limit.line ? QString(" Line %1 has the most.").arg(*limit.line) : QString());
}

QString whatIsRight(const SubmissionMark& mark) {
  if (mark.outcome > SubmissionMark::Outcome::MissedLimit) return {};
  const QString cases =
      mark.cases == 2 ? "in both cases, " : QString("in all %1 cases, ").arg(mark.cases);
  return QString("The results are right %1with several %2orders of blocks.")
      .arg(mark.cases > 1 ? cases : QString(),
           mark.randomInputs ? "sets of random inputs and " : "");
}

QStringList feedback(const SubmissionMark& mark) {
  QStringList paragraphs;
  if (const QString right = whatIsRight(mark); !right.isEmpty()) paragraphs << right;
  for (const MarkReason& reason : mark.reasons) paragraphs << reason.text;
  for (const MarkedLimit& limit : mark.limits) {
    if (limit.met()) paragraphs << markedLimit(limit);
  }
  return paragraphs + mark.notes;
}

QString progress(const Marking& marking) {
  const qsizetype all = marking.marks.size();
  if (marking.stage == Marking::Stage::CheckingExercise) return "Checking the exercise";
  if (marking.busy())
    return QString("Marked %1 of %2").arg(units::count(marking.done), units::count(all));
  const qint64 marked = std::ranges::count_if(marking.marks, &SubmissionMark::marked);
  QString text =
      QString("%1 of %2 passed.")
          .arg(units::count(std::ranges::count_if(marking.marks, &SubmissionMark::passed)),
               units::counted(marked, "submission"));
  if (marked == all) return text;
  return QString("%1%2 %3 more %4 not marked.")
      .arg(marking.stage == Marking::Stage::Stopped ? "Stopped. " : "", text,
           units::count(all - marked), all - marked == 1 ? "was" : "were");
}

QString printable(const QString& text) {
  static const QRegularExpression unsafe(
      R"([\p{Cc}\p{Zl}\p{Zp}\x{202A}-\x{202E}\x{2066}-\x{2069}])");
  // Half a character would make the expression match nothing.
  return QString::fromUtf8(text.toUtf8()).replace(unsafe, " ");
}

}  // namespace phrases
}  // namespace kernelpad
