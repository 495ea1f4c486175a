#include "core/jobs/mark_rules.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <cmath>

#include "core/analysis/second_pass.h"
#include "core/base/compiled_name.h"
#include "core/base/units.h"
#include "core/report/phrases.h"
#include "core/source/submission_files.h"

namespace kernelpad {
namespace {

/// The first mistakes explain the rest.
constexpr qsizetype kMostReasons = 5;
constexpr qsizetype kLongestReason = 700;

/// A message may quote any amount of the submission's text.
QString forStudent(const QString& text) {
  static const QRegularExpression folder(QString(SubmissionFiles::kFolder) + R"(/(?:\d+/)?)");
  const QString plain = phrases::printable(text.left(2 * kLongestReason)).remove(folder).trimmed();
  return plain.size() > kLongestReason ? plain.left(kLongestReason) + "…" : plain;
}

MarkReason reasonAt(const QString& file, std::optional<int> line, const QString& text) {
  if (line.value_or(0) <= 0) return {forStudent(text)};
  if (file == SubmissionFiles::kMainFile) {
    const bool named = text.contains(QRegularExpression(QString(R"(\bline %1\b)").arg(*line)));
    return {forStudent(named ? text : QString("Line %1: ").arg(*line) + text), line};
  }
  return {forStudent(
      QString("Line %1 of %2: %3").arg(QString::number(*line), QFileInfo(file).fileName(), text))};
}

MarkReason reasonOf(const Diagnostic& diagnostic) {
  const QString stop = diagnostic.message.endsWith('.') ? " " : ". ";
  return reasonAt(diagnostic.file, diagnostic.line, diagnostic.message + stop + diagnostic.hint);
}

MarkReason reasonOf(const Fault& fault, const QString& text) {
  if (!fault.inHeader) return reasonAt(SubmissionFiles::kMainFile, fault.line, text);
  MarkReason reason =
      reasonAt(pathOfCompiledName(fault.inHeader->file), fault.inHeader->line, text);
  if (fault.line.value_or(0) > 0) reason.line = fault.line;
  return reason;
}

/// One for each lane.
double globalAtomicsOf(const VariantResult& variant) {
  if (!variant.profile) return 0;
  return variant.totals()[Counter::Atomics].value_or(0) -
         variant.totals()[Counter::SharedAtomics].value_or(0);
}

std::optional<int> lineWithMost(const Profile& profile, Counter count) {
  const auto figureOf = [count](const LineCounts& each) { return each.counts[count].value_or(0); };
  const auto most = std::ranges::max_element(profile.lines, {}, figureOf);
  if (most == profile.lines.end() || most->line <= 0 || figureOf(*most) == 0) return std::nullopt;
  return most->line;
}

/// An atomic reads and writes, and the counts of loads and stores leave it out.
MarkedLimit withAtomics(const MarkedLimit& limit, double atomics) {
  const QString key = infoOf(limit.count).key;
  if (limit.relation == ">=" || !limit.met() ||
      !(key.startsWith("global_load_") || key.startsWith("global_store_")))
    return limit;
  MarkedLimit charged = limit;
  charged.figure += atomics;
  charged.where = QString("%1 each atomic on global memory counted as one")
                      .arg(limit.where.isEmpty() ? QString("with") : limit.where + " and");
  return charged.met() ? limit : charged;
}

/// No kernel can mend these, which say that a check is too weak.
bool isAboutTheCheck(const Fault& fault) {
  return fault.warning && fault.line.value_or(0) < 0 &&
         (fault.message.startsWith("The check of ") ||
          fault.message.startsWith("The expect line's value "));
}

/// A student cannot change the //> lines that count.
QString withoutAdviceOnLines(QString message) {
  static const QRegularExpression advice(
      R"( (?:If the race is meant|Say what is allowed with rtol|If it does, raise the limit)\b.*$)");
  return message.remove(advice);
}

/// Sizes and indices differ from case to case.
QString gistOf(QString text) {
  static const QRegularExpression varying(R"(\(?[Ww]ith [^:.]*[:.]\)?|-?\b\d[\d,.e+-]*|\W)");
  return text.remove(varying);
}

class MarkMaker {
 public:
  MarkMaker(const Examination& examination, const Program& exercise, const ExerciseTraits& traits,
            QStringList& doubts)
      : examination_(examination), exercise_(exercise), traits_(traits), doubts_(doubts) {}

  SubmissionMark make() {
    mark_.outcome = SubmissionMark::Outcome::Passed;
    mark_.cases = caseCountOf(exercise_);
    mark_.randomInputs = traits_.randomInputs;
    if (examination_.refusal)
      fail(SubmissionMark::Outcome::Refused, reasonOf(*examination_.refusal));
    for (const Diagnostic& error : examination_.errors)
      fail(SubmissionMark::Outcome::DoesNotCompile, reasonOf(error));
    QStringList tried;
    for (const ExaminedRun& run : examination_.runs) {
      if (run.secondPass) continue;
      case_ = run.caseName;
      if (!tried.contains(case_)) tried << case_;
      const qsizetype told = mark_.reasons.size();
      judge(run);
      namesASeed_ |= run.seed != 0 && mark_.reasons.size() > told;
    }
    case_.clear();
    if (!examination_.whyNoSecondPass.isEmpty() && mark_.passed())
      lackSecondPass("It does not compile with -G: " + examination_.whyNoSecondPass);
    if (!failedCases_.contains(QString()))
      mark_.casesRight = static_cast<int>(tried.size() - failedCases_.size());
    score();
    addNotes();
    return mark_;
  }

 private:
  void fail(SubmissionMark::Outcome outcome, const MarkReason& reason) {
    mark_.outcome = std::max(mark_.outcome, outcome);
    failedCases_.insert(case_);
    const QString gist = gistOf(reason.text) + QString::number(reason.line.value_or(0));
    if (!told_.contains(gist) && mark_.reasons.size() < kMostReasons) mark_.reasons.append(reason);
    told_.insert(gist);
  }

  /// "with n = 33 and seed 7", or empty for what a plain run of the exercise does.
  QString whereOf(const ExaminedRun& run, const VariantResult& variant) const {
    QStringList parts;
    if (exercise_.variants.size() > 1) parts << "variant " + variant.name;
    if (!run.caseName.isEmpty()) parts << run.caseName;
    if (run.seed != 0) parts << "seed " + QString::number(run.seed);
    return parts.isEmpty() ? QString() : "with " + parts.join(" and ");
  }

  void lackSecondPass(const QString& why) {
    fail(SubmissionMark::Outcome::Warning,
         {forStudent("The code could not be searched for unset variables, which takes a run "
                     "without optimisation. " +
                     why)});
  }

  void judge(const ExaminedRun& run) {
    if (run.unprepared) {
      // The exercise's own lines have been tried, so it is the submission's module that fails.
      fail(run.unprepared->machine ? SubmissionMark::Outcome::Unmarked
                                   : SubmissionMark::Outcome::Fault,
           {forStudent(run.unprepared->message)});
    }
    for (VariantResult variant : run.variants) {
      const QString unfinished = addSecondPass(run, variant);
      QString where = whereOf(run, variant);
      if (!where.isEmpty()) where = 'W' + where.mid(1) + ": ";
      judgeFaults(variant, where, false);
      if (variant.ranToItsEnd()) judgeValues(variant, where);
      judgeFaults(variant, where, true);
      if (variant.ranToItsEnd() && variant.profile) readLimits(run, variant);
      if (!unfinished.isEmpty() && !failedCases_.contains(case_)) lackSecondPass(unfinished);
    }
    for (const QString& name : run.changedInputs)
      fail(SubmissionMark::Outcome::Wrong,
           {"The kernel changes " + name + ", which it may only read."});
  }

  /// Gives the reason why it did not come to its end, if it did not.
  QString addSecondPass(const ExaminedRun& run, VariantResult& variant) const {
    const auto second = std::ranges::find_if(examination_.runs, [&](const ExaminedRun& other) {
      return other.secondPass && other.caseName == run.caseName && other.seed == run.seed;
    });
    if (second == examination_.runs.end() || !wantsSecondPass(variant)) return {};
    if (second->unprepared) return second->unprepared->message;
    const auto found = std::ranges::find(second->variants, variant.name, &VariantResult::name);
    if (found == second->variants.end()) return {};
    takeSecondPass(variant, *found);
    const auto error = std::ranges::find(found->faults, false, &Fault::warning);
    return error == found->faults.end() ? QString() : error->message;
  }

  void judgeFaults(const VariantResult& variant, const QString& where, bool warnings) {
    using enum SubmissionMark::Outcome;
    for (const kernelpad::Fault& found : variant.faults) {
      if (found.warning != warnings) continue;
      if (isAboutTheCheck(found)) {
        if (where.isEmpty() && !doubts_.contains(found.message)) doubts_ << found.message;
        continue;
      }
      SubmissionMark::Outcome outcome = found.warning ? Warning : Fault;
      if (found.timeout) outcome = Overran;
      if (found.machine) outcome = Unmarked;
      fail(outcome, reasonOf(found, where + withoutAdviceOnLines(found.message)));
    }
  }

  void judgeValues(const VariantResult& variant, const QString& where) {
    for (const BufferCheck& check : variant.checks) {
      if (check.passed) continue;
      QStringList sentences;
      if (check.unwrittenCount > 0) sentences << phrases::unwritten(check);
      if (check.wrongCount > 0) sentences << phrases::comparison(check);
      if (!check.firstWrong.isEmpty()) {
        const WrongElement& first = check.firstWrong.first();
        sentences << QString("%1 is %2, and should be %3.")
                         .arg(phrases::wrongElement(check, first), first.got, first.wanted);
      }
      fail(SubmissionMark::Outcome::Wrong, {forStudent(where + sentences.join(' '))});
    }
    if (variant.verdict == Verdict::Unchecked)
      fail(SubmissionMark::Outcome::Unmarked,
           {where + "The exercise's expect lines compared nothing."});
  }

  void readLimits(const ExaminedRun& run, const VariantResult& variant) {
    qsizetype place = 0;
    for (qsizetype at = 0; at < exercise_.requirements.size(); ++at) {
      const ProgramRequirement& required = exercise_.requirements[at];
      if (!required.counter().simulated) continue;
      const Counter count = required.counter().id;
      MarkedLimit limit{count, required.relation, run.limits.value(at),
                        variant.totals()[count].value_or(0), whereOf(run, variant)};
      if (limit.figure > limit.limit) limit.line = lineWithMost(*variant.profile, count);
      if (traits_.needsNoAtomics) limit = withAtomics(limit, globalAtomicsOf(variant));
      if (place == mark_.limits.size()) mark_.limits.append(limit);
      if (mark_.limits[place].met() && !limit.met()) mark_.limits[place] = limit;
      ++place;
    }
  }

  /// The counts of a kernel that does the wrong work say nothing, and one that does none would meet
  /// most limits. So they count only once every case is right.
  void score() {
    if (mark_.casesRight < mark_.cases) {
      const bool valuesAreRight = mark_.outcome <= SubmissionMark::Outcome::Warning;
      mark_.limits.removeIf(
          [&](const MarkedLimit& limit) { return limit.met() || !valuesAreRight; });
      if (exercise_.requiresCounters(true) && !examination_.runs.isEmpty())
        mark_.notes << "The exercise's limits count once the results are right.";
    }
    for (const MarkedLimit& limit : std::as_const(mark_.limits)) {
      if (limit.met()) continue;
      mark_.outcome = std::max(mark_.outcome, SubmissionMark::Outcome::MissedLimit);
      mark_.reasons.append({phrases::markedLimit(limit), limit.line});
    }
    const auto met = std::ranges::count_if(mark_.limits, &MarkedLimit::met);
    const auto limits = std::ranges::count_if(
        exercise_.requirements, [](const auto& each) { return each.counter().simulated; });
    mark_.score = std::floor(100.0 * static_cast<double>(mark_.casesRight + met) /
                             static_cast<double>(mark_.cases + limits)) /
                  100;
  }

  void addNotes() {
    if (mark_.outcome == SubmissionMark::Outcome::Warning)
      mark_.notes.prepend(
          "A case with a warning does not count as right, since its values could be wrong on "
          "another run.");
    if (mark_.casesRight > 0 && mark_.casesRight < mark_.cases)
      mark_.notes.prepend(QString("%1 of the %2 cases %3 right.")
                              .arg(mark_.casesRight)
                              .arg(mark_.cases)
                              .arg(mark_.casesRight == 1 ? "is" : "are"));
    if (namesASeed_)
      mark_.notes << "Each seed runs the blocks and warps in another order, and draws any random "
                     "inputs afresh.";
    if (examination_.changesLines)
      mark_.notes << "Your //> lines differ from the exercise's. Marking uses the exercise's own.";
    for (const QString& name : examination_.changedConstants) {
      mark_.notes << QString(
                         "You have changed %1, but the launches and the checks keep the "
                         "exercise's value of it.")
                         .arg(name);
    }
  }

  const Examination& examination_;
  const Program& exercise_;
  ExerciseTraits traits_;
  QStringList& doubts_;
  SubmissionMark mark_;
  /// The one that is being judged.
  QString case_;
  QSet<QString> failedCases_;
  QSet<QString> told_;
  bool namesASeed_ = false;
};

}  // namespace

bool usesGlobalAtomics(const Examination& examination) {
  return std::ranges::any_of(examination.runs, [](const ExaminedRun& run) {
    return std::ranges::any_of(
        run.variants, [](const VariantResult& variant) { return globalAtomicsOf(variant) > 0; });
  });
}

SubmissionMark markOf(const Examination& examination, const Program& exercise,
                      const ExerciseTraits& traits, QStringList& doubts) {
  return MarkMaker(examination, exercise, traits, doubts).make();
}

SubmissionMark markOf(const Overrun& overrun, const ExaminationBounds& bounds) {
  const QString most = overrun.memory ? units::bytes(bounds.bytes) + " of memory"
                                      : units::seconds(bounds.seconds) + " of processor time";
  return failedMark(SubmissionMark::Outcome::Overran,
                    QString("It was stopped while it %1, since a submission may take %2 at most.")
                        .arg(overrun.compiling ? "was compiled" : "ran", most));
}

SubmissionMark failedMark(SubmissionMark::Outcome outcome, const QString& reason) {
  return {.outcome = outcome, .reasons = {{forStudent(reason)}}};
}

}  // namespace kernelpad
