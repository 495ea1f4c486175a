#include "app/kpad/sweep_against.h"

#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/jobs/run_job.h"
#include "core/report/sweep_text.h"

namespace kernelpad::cli {
namespace {

/// The old winner may be another variant, so the new one is compared with it whatever its name.
Result<VariantResult> runAgainst(RunJob& job, const RunOrder& order, const QString& path) {
  std::optional<Problem> uncompiled;
  auto result = await<Result<VariantResult>>([&](const auto& done) {
    const auto ran = [&order, done](const RunReport& report) {
      if (report.run->busy()) return;
      done(report.run->problem
               ? tl::unexpected(*report.run->problem)
               : Result<VariantResult>(RunResult(*report.run).variant(order.variants[0])));
    };
    const auto refused = [done](const RunReport& report, const std::optional<Problem>& problem) {
      done(tl::unexpected(problem.value_or(whyNoProgram(report.compilation))));
    };
    job.start(order, {nullptr, ran, refused, [&](const Problem& why) { uncompiled = why; }});
  });
  if (uncompiled)
    return usageProblem("The source in " + path + " does not compile here.", uncompiled->message);
  if (result && result->failed()) return codeProblem("A best point failed when it was run again.");
  return result;
}

}  // namespace

Result<void> compareWinners(Sweep& sweep, const RunSettings& settings,
                            const QList<StoredWinner>& stored, const QString& path) {
  CompileClient compiler;
  DeviceLease lease;
  RunJob job(compiler, lease);
  // Its variants are the winners, named by their values.
  RunResult compared{.device = sweep.device};
  for (const qsizetype index : sweep.winners()) {
    SweepPoint& point = sweep.points[index];
    RunOrder order{.source = sweep.source, .settings = settings, .variants = {point.result.name}};
    order.source.device = sweep.devices[point.device.value_or(0)];
    order.source.assignments += sweep.space.assignmentsAt(point.combination);
    const auto old = std::ranges::find_if(stored, [&](const StoredWinner& winner) {
      return winner.hasSizeOf(sweep.space.sizeAt(point.combination),
                              order.source.definitions + order.source.assignments);
    });
    if (old == stored.end()) continue;
    showProgress("Comparing " + phrases::point(sweep, point));
    order.pinned = PinnedRun::of(old->run, {});
    if (order.pinned) {
      order.pinned->variants.resize(1);
      const Result<VariantResult> result = runAgainst(job, order, path);
      KERNELPAD_TRY(result);
      point.result.comparison = result->comparison;
    } else {
      VariantResult renamed = point.result;
      renamed.name = old->run.variants.first().name;
      point.result.comparison = compareWithStoredTimes(old->run, sweep.device, renamed);
    }
    VariantResult& named = compared.variants.emplace_back(point.result);
    named.name = phrases::point(sweep, point);
    if (named.comparison) named.comparison->variant = named.name;
  }
  if (compared.variants.isEmpty())
    return usageProblem(path + " has no best point at any of these sizes.");
  return judgeAgainstStored(compared, path);
}

}  // namespace kernelpad::cli
