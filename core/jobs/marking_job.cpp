#include "core/jobs/marking_job.h"

#include <QDir>
#include <QRegularExpression>
#include <QThread>

#include "core/hardware/sim_info.h"
#include "core/jobs/permission.h"
#include "core/report/phrases.h"
#include "core/source/kernel_scanner.h"
#include "core/source/text_file.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

/// Beside seed 0, which runs blocks in order, with the inputs that the student has seen.
constexpr int kShuffledSeeds = 2;
/// A submission may take this many times the work of the exercise's solution or references.
constexpr qint64 kPatience = 20;
constexpr qint64 kLeastSteps = 10'000'000;
constexpr double kLeastSeconds = 20;
constexpr qint64 kMostSubmissionBytes = qint64{1} << 30;
/// For the exercise's own solution and lines.
constexpr ExaminationBounds kTrialBounds{qint64{1} << 40, 60, kMostSubmissionBytes};
/// How many times its processor time a worker may take by the clock, on a busy machine.
constexpr double kMostSlowdown = 30;

/// Absent if no kernel's body can be found, as when all stand in headers.
std::optional<QString> withIdleKernels(const QString& text) {
  const SourceFile file({}, bytesToCompile(text));
  Splices bodies;
  for (const ScannedKernel& kernel : scanKernels(file))
    bodies[kernel.body.offset + 1] = {0, "return;"};
  if (bodies.empty()) return std::nullopt;
  return QString::fromUtf8(spliced(file.text(), bodies));
}

bool drawsRandomInputs(const QString& exercise) {
  static const QRegularExpression draw(R"((?m)^[ \t]*//>.*\b(?:uniform|normal|randint)\s*\()");
  return exercise.contains(draw);
}

QString firstErrorOf(const Compilation& compilation) {
  for (const Diagnostic& diagnostic : compilation.diagnostics) {
    if (diagnostic.severity == Diagnostic::Severity::Error) return phrases::diagnostic(diagnostic);
  }
  return phrases::problem(whyNoProgram(compilation));
}

/// A fault in the exercise's own lines or in the sizes of its launches, which no kernel could mend.
std::optional<Fault> faultOfExercise(const Examination& examination) {
  for (const ExaminedRun& run : examination.runs) {
    if (run.unprepared && !run.secondPass) return run.unprepared;
    for (const VariantResult& variant : run.variants) {
      for (const Fault& found : variant.faults) {
        if (found.kind == Fault::Kind::Launch && !found.warning) return found;
      }
    }
  }
  return std::nullopt;
}

qint64 mostOf(const Examination& examination, qint64 ExaminedRun::* figure) {
  qint64 most = 0;
  for (const ExaminedRun& run : examination.runs)
    most = std::max(most, run.secondPass ? 0 : run.*figure);
  return most;
}

}  // namespace

void MarkingJob::start(MarkingOrder order, Listener listener) {
  for (const auto& each : workers_) {
    if (each->busy()) each->stop();
  }
  order_ = std::move(order);
  order_.exercise.device = simulatorInfo();
  order_.exercise.goal = CompileGoal::Program;
  order_.exercise.compiler = CompilerChoice::Nvrtc;
  order_.exercise.buildsCalls = false;
  listener_ = std::move(listener);
  marking_ = {.exercise = order_.exercise.name,
              .seed = order_.seed ? *order_.seed : seedOf(order_)};
  for (const FoundSubmission& found : std::as_const(order_.submissions))
    marking_.marks.append({found.name, found.submission.path});
  const auto isUnchanged = [](const FileStamp& file) { return FileStamp::of(file.path) == file; };
  if (tried_.key == keyOfTrial(order_) && std::ranges::all_of(tried_.files, isUnchanged)) {
    startMarking();
    return;
  }
  compileExercise();
  tell();
}

void MarkingJob::stop() {
  if (busy()) finish(Marking::Stage::Stopped);
}

WorkerProcess& MarkingJob::worker(size_t index) {
  while (workers_.size() <= index)
    workers_.push_back(std::make_unique<WorkerProcess>(WorkerLaunch{"mark"}));
  return *workers_[index];
}

void MarkingJob::compileExercise() {
  tried_ = {.bounds = kTrialBounds};
  if (order_.seconds > 0) tried_.bounds.seconds = order_.seconds;
  const auto take = [this](const Outcome<Compilation>& outcome) {
    const Result<Compilation> compiled = answerIn(outcome, [](const WorkerFailure& failure) {
      return Problem{.message = "The exercise could not be compiled: " + failure.reason + '.'};
    });
    if (!compiled || compiled->problem) {
      finish(Marking::Stage::Finished, compiled ? *compiled->problem : compiled.error());
    } else if (!compiled->ok()) {
      refuse("it does not compile.", firstErrorOf(*compiled));
    } else if (!compiled->program || !compiled->program->hasExpectations()) {
      refuse("it does not say what is right.", "It needs a launch line and an expect line.");
    } else if (const QString hostCode = hostCodeIn(*compiled->program); !hostCode.isEmpty()) {
      refuse("marking runs no host code.", hostCode + '.');
    } else {
      tried_.exercise = {order_.exercise, {}, *compiled->program};
      tried_.exercise.program.source.clear();
      tried_.files = compiled->dependencies;
      const QDir folder = QFileInfo(order_.exercise.name).absoluteDir();
      for (const HeaderText& header : compiled->headers)
        tried_.exercise.headers << QDir::cleanPath(folder.absoluteFilePath(header.path));
      if (compiled->program->requiresCounters(false))
        tried_.warnings << "The require lines on a GPU's counters are left out of the marks.";
      tried_.traits.randomInputs = drawsRandomInputs(order_.exercise.text);
      if (!tried_.traits.randomInputs)
        tried_.warnings << "The exercise has no random inputs, so a kernel that ignores its inputs "
                           "can pass. Fill them with uniform(), normal() or randint().";
      tryIdleKernels(-1, 0);
    }
  };
  worker(0).call(requests::Compile{order_.exercise}, {10min}, take);
}

/// Each case has a trial of its own, since kernels that fail the first would never reach the
/// others.
void MarkingJob::tryIdleKernels(qsizetype place, qint64 ownSteps) {
  const Program& whole = tried_.exercise.program;
  if (place == whole.cases.size()) {
    tryAnswer(ownSteps);
    return;
  }
  const std::optional<QString> idle = withIdleKernels(order_.exercise.text);
  ExaminationOrder trial = orderFor({order_.exercise.name, idle.value_or(order_.exercise.text)});
  Program& program = trial.exercise.program;
  if (place >= 0) program = whole.cases[place];
  program.support = whole.support;
  program.cases.clear();
  trial.bounds.steps = kLeastSteps;
  trial.secondPass = false;
  const QString what =
      place < 0 ? "it does not run." : "it does not run with " + program.caseName + '.';
  examine(0, trial, [=, this](const SubmissionMark& mark, const Examination& examination) {
    const std::optional<Fault> found = faultOfExercise(examination);
    if (found || examination.runs.isEmpty()) {
      const QString line =
          found && found->line.value_or(0) < 0 ? QString("Line %1: ").arg(-*found->line) : "";
      refuse(what, found ? line + found->message : mark.reasons.value(0).text);
    } else if (idle && place < 0 && mark.casesRight > 0) {
      refuse("kernels that do nothing give the right values.",
             "Give it an expect line for what they should write, with a tight tolerance.");
    } else {
      tryIdleKernels(place + 1, std::max(ownSteps, mostOf(examination, &ExaminedRun::ownSteps)));
    }
  });
}

/// With no solution, the exercise's own kernels may still show how much work an answer takes.
void MarkingJob::tryAnswer(qint64 ownSteps) {
  ExaminationOrder trial =
      orderFor({order_.exercise.name, order_.solution.value_or(order_.exercise.text)});
  if (!order_.solution) trial.bounds.steps = kPatience * std::max(kLeastSteps / 2, ownSteps);
  if (order_.steps > 0) trial.bounds.steps = order_.steps;
  examine(0, trial, [this, ownSteps](const SubmissionMark& mark, const Examination& examination) {
    takeAnswer(mark, examination, ownSteps);
  });
}

void MarkingJob::takeAnswer(const SubmissionMark& mark, const Examination& examination,
                            qint64 ownSteps) {
  const bool lacksSecondPass = !examination.whyNoSecondPass.isEmpty() && tried_.secondPass;
  if (lacksSecondPass) {
    tried_.secondPass = false;
    tried_.warnings << "The exercise does not compile with -G, so unset variables go unnoticed.";
    tryAnswer(ownSteps);
    return;
  }
  const std::optional<Fault> found = faultOfExercise(examination);
  if (order_.solution && !mark.passed()) {
    refuse("its own solution does not pass.", mark.reasons.value(0).text);
    return;
  }
  if (found) {
    refuse("it does not run.", found->message);
    return;
  }
  tried_.traits.needsNoAtomics = order_.solution && !usesGlobalAtomics(examination);
  const bool ended = mark.outcome != SubmissionMark::Outcome::Overran;
  const qint64 steps = ended ? mostOf(examination, &ExaminedRun::steps) : 0;
  tried_.bounds = {
      std::max(kLeastSteps, kPatience * (order_.solution ? steps : std::max(steps, ownSteps))),
      std::max(kLeastSeconds, ended ? std::ceil(kPatience * examination.seconds) : 0),
      kMostSubmissionBytes};
  if (order_.steps > 0) tried_.bounds.steps = order_.steps;
  if (order_.seconds > 0) tried_.bounds.seconds = order_.seconds;
  tried_.warnings += marking_.warnings;
  tried_.key = keyOfTrial(order_);
  startMarking();
}

void MarkingJob::startMarking() {
  marking_.stage = Marking::Stage::Marking;
  marking_.steps = tried_.bounds.steps;
  marking_.seconds = tried_.bounds.seconds;
  marking_.warnings = tried_.warnings;
  for (const QString& warning : std::as_const(order_.warnings))
    marking_.warnings << phrases::printable(warning);
  for (qsizetype at = 0; at < order_.submissions.size(); ++at) {
    const FoundSubmission& found = order_.submissions[at];
    if (found.trouble.isEmpty()) continue;
    using enum SubmissionMark::Outcome;
    marking_.marks[at] = failedMark(found.studentsFault ? Refused : Unmarked, found.trouble);
    marking_.marks[at].name = found.name;
    marking_.marks[at].cases = caseCountOf(tried_.exercise.program);
    ++marking_.done;
  }
  next_ = 0;
  // Each may hold as much memory as a submission's bound.
  constexpr int kMostUnasked = 16;
  const int count = order_.workers > 0 ? order_.workers
                                       : std::clamp(QThread::idealThreadCount(), 1, kMostUnasked);
  for (int index = 0; index < count; ++index) markNext(index);
  if (marking_.done == marking_.marks.size()) {
    finish(Marking::Stage::Finished);
  } else {
    tell();
  }
}

void MarkingJob::markNext(size_t index) {
  while (next_ < order_.submissions.size() && !order_.submissions[next_].trouble.isEmpty()) ++next_;
  if (next_ == order_.submissions.size()) return;
  const qsizetype at = next_++;
  const auto take = [this, index, at](SubmissionMark mark, const Examination& /*examination*/) {
    mark.name = marking_.marks[at].name;
    mark.path = marking_.marks[at].path;
    mark.cases = caseCountOf(tried_.exercise.program);
    if (const QString& note = order_.submissions[at].note; !note.isEmpty())
      mark.notes << phrases::printable(note);
    marking_.marks[at] = mark;
    if (++marking_.done == marking_.marks.size()) {
      finish(Marking::Stage::Finished);
      return;
    }
    markNext(index);
    tell();
  };
  examine(index, orderFor(order_.submissions[at].submission), take);
}

ExaminationOrder MarkingJob::orderFor(const Submission& submission) const {
  QList<quint64> seeds{0};
  for (quint64 seed = marking_.seed; seeds.size() <= kShuffledSeeds; ++seed) {
    if (seed != 0) seeds << seed;
  }
  return {tried_.exercise, submission, seeds, tried_.bounds, tried_.secondPass};
}

/// A worker that is lost may have been killed from outside, so the submission gets a second one.
void MarkingJob::examine(size_t index, const ExaminationOrder& order, const Examined& done,
                         bool again) {
  const auto overrun = std::make_shared<std::optional<Overrun>>();
  const auto take = [=, this](const Outcome<Examination>& outcome) {
    if (outcome && !outcome->usable) worker(index).retire();
    if (outcome && outcome->answer) {
      done(markOf(*outcome->answer, order.exercise.program, tried_.traits, marking_.warnings),
           *outcome->answer);
    } else if (outcome) {
      finish(Marking::Stage::Finished, outcome->problem.value_or(Problem()));
    } else if (*overrun) {
      done(markOf(**overrun, order.bounds), {});
    } else if (outcome.error().kind == WorkerFailure::Kind::NotStarted) {
      finish(
          Marking::Stage::Finished,
          Problem{.message = "The marker could not be started: " + outcome.error().reason + '.'});
    } else if (!again) {
      examine(index, order, done, true);
    } else if (outcome.error().kind == WorkerFailure::Kind::Ended) {
      done(failedMark(SubmissionMark::Outcome::Overran,
                      "It made the compiler or the simulator crash, twice. Code that is nested "
                      "very deeply can do that."),
           {});
    } else {
      done(failedMark(SubmissionMark::Outcome::Unmarked,
                      "This machine was too busy to mark it: " + outcome.error().reason + '.'),
           {});
    }
  };
  const std::chrono::seconds timeLimit(
      qRound64(std::min(kMostSlowdown * std::max(order.bounds.seconds, kLeastSeconds), 1e6)));
  worker(index).call(requests::ExamineSubmission{order}, {timeLimit}, take,
                     [overrun](const Overrun& said) { *overrun = said; });
}

void MarkingJob::refuse(const QString& message, const QString& remedy) {
  finish(Marking::Stage::Finished,
         Problem{Problem::Cause::Usage,
                 QString("Nothing can be marked by %1, since %2")
                     .arg(QFileInfo(order_.exercise.name).fileName(), message),
                 remedy});
}

void MarkingJob::finish(Marking::Stage stage, const std::optional<Problem>& problem) {
  // The first stays for the next order, which is often a student's next try.
  for (const auto& each : workers_) {
    if (each->busy() || each != workers_.front()) each->stop();
  }
  if (problem && marking_.stage == Marking::Stage::CheckingExercise) marking_.marks.clear();
  marking_.stage = stage;
  marking_.problem = problem;
  tell();
}

void MarkingJob::tell() {
  // Copies, since the listener may start another marking.
  const Marking marking = marking_;
  const Listener listener = marking.busy() ? listener_ : std::exchange(listener_, nullptr);
  listener(marking);
}

}  // namespace kernelpad
