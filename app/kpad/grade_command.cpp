#include "app/kpad/commands.h"
#include "app/kpad/interruption.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/jobs/marking_job.h"

namespace kernelpad::cli {
namespace {

/// Ctrl+C stops it, and keeps the marks that were given.
Marking awaitMarking(const MarkingOrder& order) {
  MarkingJob job;
  const Interruption interruption([&] { job.stop(); });
  auto marking = await<Marking>([&](const auto& done) {
    job.start(order, [done](const Marking& soFar) {
      if (soFar.busy()) {
        showProgress(phrases::progress(soFar));
      } else {
        done(soFar);
      }
    });
  });
  showProgress({});
  return marking;
}

void printMarks(const Marking& marking) {
  for (const QString& warning : marking.warnings) printLine("kpad: warning: " + warning, stderr);
  for (const SubmissionMark& mark : marking.marks) {
    printLine(toned(phrases::printable(mark.name), Tone::Strong) + ": " +
              toned(phrases::outcome(mark.outcome), mark.passed() ? Tone::Good : Tone::Bad) +
              (mark.marked() ? QString(", score %1").arg(mark.score) : QString()));
    for (const QString& paragraph : phrases::feedback(mark)) printLine("  " + paragraph);
  }
  if (marking.problem) printProblem(*marking.problem);
  if (marking.marks.isEmpty()) return;
  printLine();
  printLine(phrases::progress(marking) + QString(" The seed was %1.").arg(marking.seed));
}

}  // namespace

Result<int> gradeCommand(const GradeOptions& options, const CommonOptions& common) {
  if (options.exercise.compiler == CompilerChoice::Nvcc)
    return usageProblem("Submissions are compiled only by NVRTC, since nvcc could read any file.");
  Result<MarkingOrder> order = makeRequest(options.exercise).and_then([&](const auto& exercise) {
    return markingOrderFor(exercise, options.submissions);
  });
  KERNELPAD_TRY(order);
  ProtectedFiles inputs;
  if (!options.csvPath.isEmpty()) order->protect(inputs);
  KERNELPAD_TRY(inputs.addOutput(options.csvPath));
  order->seed = options.seed;
  order->steps = options.steps;
  order->seconds = options.seconds;
  order->workers = options.jobs;

  Marking marking = awaitMarking(*order);
  if (!options.csvPath.isEmpty() && marking.done > 0) {
    const Result<void> written = writeFile(options.csvPath, marksAsCsv(marking), Blocking::Allowed);
    if (!written && !marking.problem) marking.problem = written.error();
  }
  if (common.asJson) {
    printJson(marksAsJson(marking));
  } else {
    printMarks(marking);
  }
  if (marking.problem) return static_cast<int>(marking.problem->cause);
  if (marking.markedAll()) return 0;
  return static_cast<int>(marking.stage == Marking::Stage::Stopped ? Problem::Cause::UserCode
                                                                   : Problem::Cause::Machine);
}

}  // namespace kernelpad::cli
