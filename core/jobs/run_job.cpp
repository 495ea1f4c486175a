#include "core/jobs/run_job.h"

#include "core/base/logging.h"
#include "core/jobs/permission.h"
#include "core/report/assessment.h"
#include "core/source/experiment.h"

namespace kernelpad {
namespace {

/// Returns the proposal with the line that it now starts at.
Proposal appendLines(QString& text, Proposal proposal) {
  while (!text.isEmpty() && text.back().isSpace()) text.chop(1);
  text += "\n\n";
  proposal.line = static_cast<int>(text.count('\n')) + 1;
  text += proposal.lines.join('\n');
  return proposal;
}

Problem claimedBy(const DeviceLease& lease) {
  return {Problem::Cause::Usage, lease.claimant(), "Stop that to run the file."};
}

}  // namespace

void RunJob::start(RunOrder order, Listener listener) {
  qCDebug(logging::job) << "running" << order.source.name << "on" << order.source.device.key();
  order.source.goal = CompileGoal::Program;
  RunReport report{order.source};
  pending_ = std::make_shared<Work>(Work{std::move(order), std::move(listener), std::move(report)});
  lease_.prepare(pending_->report.source.device);
  compile(std::nullopt);
}

void RunJob::compile(const std::optional<Proposal>& appended) {
  const auto take = [this, appended, asked = std::weak_ptr(pending_)](const Compilation& compiled) {
    const std::shared_ptr<Work> work = asked.lock();
    if (!work) return;
    RunReport& report = work->report;
    if (compiled.proposal && !appended && work->order.use == RunOrder::Use::Batch) {
      compile(appendLines(report.source.text, *compiled.proposal));
      return;
    }
    report.compilation = compiled;
    if (appended) report.compilation.proposal = appended;
    report.source.headers = compiled.headers;
    if (work->listener.compiled) work->listener.compiled(report);
    if (pending_ != work) return;
    if (!compiled.program) {
      refuse(compiled.proposal && !lease_.claimant().isEmpty() ? claimedBy(lease_)
                                                               : compiled.whyNotRunnable);
    } else if (const Result<void> checked = checkOrder(); !checked) {
      refuse(checked.error());
    } else {
      findBaseline();
    }
  };
  CompileRequest source = pending_->report.source;
  // A refusal should not wait for nvcc.
  source.buildsCalls = pending_->order.settings.hostCode;
  compiler_.compile(source, take);
}

Result<void> RunJob::checkOrder() const {
  const RunOrder& order = pending_->order;
  const Compilation& compilation = pending_->report.compilation;
  if (!order.source.kernel.isEmpty() && !compilation.proposal)
    return usageProblem("--kernel is for a file with no //> lines.",
                        "Choose among this file's with --variant.");
  KERNELPAD_TRY(checkVariantNames(order.variants, compilation.program->variantNames()));
  KERNELPAD_TRY(checkPermission(*compilation.program, order.settings));
  return order.checkProgram ? order.checkProgram(*compilation.program) : Result<void>();
}

void RunJob::findBaseline() {
  const RunOrder& order = pending_->order;
  const DeviceInfo& device = order.source.device;
  std::optional<Baseline> lastTry;
  if (order.lastTry) lastTry = order.lastTry->before(*pending_->report.compilation.program, device);
  if (device.simulated || order.use == RunOrder::Use::Scrubbing) {
    run(std::nullopt);
    return;
  }
  if (!order.pinned) {
    run(lastTry);
    return;
  }
  const auto take = [this, asked = std::weak_ptr(pending_)](const Result<Program>& compiled) {
    const std::shared_ptr<Work> work = asked.lock();
    if (!work) return;
    const PinnedRun& pinned = *work->order.pinned;
    if (compiled) {
      run(baselineOf(pinned, *compiled, *work->report.compilation.program));
    } else if (pinned.againstPath.isEmpty()) {
      if (work->listener.lacksBaseline) work->listener.lacksBaseline(compiled.error());
      if (pending_ == work) run(std::nullopt);
    } else {
      refuse(Problem{Problem::Cause::Usage,
                     "The source in " + pinned.againstPath + " does not compile here.",
                     compiled.error().message});
    }
  };
  baselines_.compile(*order.pinned, order.source, take);
}

void RunJob::run(const std::optional<Baseline>& baseline) {
  if (!lease_.claimant().isEmpty()) {
    refuse(claimedBy(lease_));
    return;
  }
  const std::shared_ptr<Work> work = std::move(pending_);
  const RunOrder& order = work->order;
  lease_.ceilings().giveWay();
  const RunRequest request{.program = *work->report.compilation.program,
                           .settings = order.settings,
                           .variants = order.variants,
                           .baseline = baseline,
                           .secondPass = order.use != RunOrder::Use::Scrubbing};
  lease_.client().run(order.source.device, request, [this, work](const RunResult& step) {
    work->report.run = step;
    if (work->order.lastTry) work->order.lastTry->note(step);
    if (work->order.use != RunOrder::Use::Batch && step.stage == RunStage::Finished &&
        !step.problem) {
      lease_.ceilings().measureWhenIdle(step);
      // A fault ends the worker, and the next run should not wait for a new one.
      lease_.prepare(step.device);
    }
    if (work->listener.ran) work->listener.ran(work->report);
  });
}

void RunJob::refuse(const std::optional<Problem>& problem) {
  const std::shared_ptr<Work> work = std::move(pending_);
  qCDebug(logging::job) << "nothing to run" << problem.value_or(Problem()).message;
  if (work->listener.refused) work->listener.refused(work->report, problem);
}

void RunJob::prepareBaseline(const PinnedRun& pinned, const CompileRequest& source,
                             std::function<void(const Result<void>&)> done) {
  if (source.device.simulated || preparing()) return;
  baselines_.compile(pinned, source, [done = std::move(done)](const Result<Program>& compiled) {
    done(compiled ? Result<void>() : tl::unexpected(compiled.error()));
  });
}

QList<Assessment> RunJob::assess(const RunReport& report) const {
  if (!report.run || report.run->device.simulated) return {};
  const DeviceInfo& device = report.run->device;
  const std::optional<Ceilings> measured = lease_.ceilings().of(device);
  QList<Assessment> assessments =
      kernelpad::assess(*report.run, occupanciesOf(report.compilation, device), measured);
  for (Assessment& each : assessments) {
    const auto variant =
        std::ranges::find(report.run->variants, each.variant, &VariantResult::name);
    const bool unplaced = !measured && (variant->workBytes || variant->workFlops);
    if (unplaced || (each.placement && each.placement->isOverRoof()))
      each.limit = (each.limit + ' ' + lease_.ceilings().whyDropped(device)).trimmed();
  }
  return assessments;
}

}  // namespace kernelpad
