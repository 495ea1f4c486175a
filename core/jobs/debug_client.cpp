#include "core/jobs/debug_client.h"

#include "core/base/cbor.h"
#include "core/hardware/sim_info.h"
#include "core/source/debug_markers.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

Problem lostDebugger(const WorkerFailure& failure) {
  return {Problem::Cause::Machine, "The debugger's process failed: " + failure.reason + '.'};
}

void addMarkersTo(QList<HeaderText>& headers) {
  for (HeaderText& header : headers) header.text = withDebugMarkers(header.text);
}

std::chrono::milliseconds patienceFor(double seconds) {
  return 60s + std::chrono::milliseconds(qRound64(seconds * 1000));
}

}  // namespace

void DebugClient::close() {
  ++generation_;
  builds_.stop();
  // An idle one is quicker to use again than to start, unless it holds a program's memory.
  if (worker_.busy() || !subject_) worker_.stop();
}

void DebugClient::open(const RunResult& run, const QString& variant, const Opened& done) {
  close();
  auto source = cbor::read<CompileRequest>(QCborValue::fromCbor(run.request.program.source));
  compiled_ = compiled_ && subject_ && subject_->run.program.source == run.request.program.source &&
              subject_->run.program.kernels == run.request.program.kernels;
  subject_ = {run.request, variant, source.name, compiled_ ? subject_->kernels : QByteArray()};
  subject_->run.program.cases.clear();
  limitSeconds_ = run.request.settings.timeLimitSeconds;
  for (const VariantResult& result : run.variants) {
    for (const Fault& fault : result.name == variant ? result.faults : QList<Fault>())
      if (!fault.warning && fault.instant) subject_->lastLaunch = fault.instant->launch;
  }
  if (compiled_) {
    done({});
    return;
  }
  source.goal = CompileGoal::Kernels;
  source.secondPass = source.forDebugger = true;
  source.text = withDebugMarkers(source.text);
  addMarkersTo(source.headers);
  compiler_.compile(source, [this, done, asked = generation_](const Compilation& compilation) {
    if (asked != generation_) return;
    compiled_ = !compilation.problem;
    subject_->kernels = compilation.ok() ? compilation.ptx : QByteArray();
    whyNoVariables_ = compilation.ok()
                          ? QString()
                          : "The file does not compile without optimisation, so the steps follow "
                            "the optimised code, which has no variables. " +
                                whyNoProgram(compilation).message;
    done({});
  });
  worker_.call(requests::OpenDevice{run.device.id}, {60s}, nullptr);
}

void DebugClient::open(ProgramOrder order, const QByteArray& input, const Opened& done) {
  subject_.reset();
  close();
  whyNoVariables_.clear();
  BuildRequest& build = order.build;
  if (!build.device.simulated) build.target.clear();
  if (!build.device.machine.isEmpty()) order.settings.folder.clear();
  build.device = simulatorInfo();
  build.forDebugger = true;
  for (SourceText& file : build.files) file.text = withDebugMarkers(file.text);
  addMarkersTo(build.headers);
  order.settings.capture.reset();
  order.settings.typedInput = false;
  // Unoptimised kernels are several times slower.
  limitSeconds_ = order.settings.timeLimitSeconds *= 3;
  builds_.build(build, [=, this](const ProgramBuild& built) { record(built, order, input, done); });
}

void DebugClient::record(const ProgramBuild& built, const ProgramOrder& order,
                         const QByteArray& input, const Opened& done) {
  constexpr qsizetype kInputPiece = 64 << 10;
  if (!built.executable) {
    done(codeProblem("The program does not build for the debugger. " +
                     whyNoProgram(built.compilation).message));
    return;
  }
  const auto execution = std::make_shared<Execution>();
  const auto finish = [execution, done](const Outcome<requests::Nothing>& outcome) {
    const Result<requests::Nothing> ran = answerIn(outcome, lostDebugger);
    const bool launched =
        execution->eventsLeftOut > 0 ||
        std::ranges::count(execution->events, ProgramEvent::Kind::Launch, &ProgramEvent::kind) > 0;
    const auto error =
        std::ranges::find(execution->faults, Diagnostic::Severity::Error, &ProgramFault::severity);
    if (!ran) {
      done(tl::unexpected(ran.error()));
    } else if (!launched) {
      done(codeProblem("The program launches no kernel." +
                       (error != execution->faults.end() ? ' ' + error->message : QString())));
    } else {
      done({});
    }
  };
  worker_.call(
      requests::RunProgram{{*built.executable, order.build.device, false, order.settings}, true},
      {patienceFor(limitSeconds_)}, finish,
      [execution](const ProgramUpdate& update) { execution->add(update); });
  for (qsizetype at = 0; at < input.size(); at += kInputPiece)
    worker_.sendInput(input.mid(at, kInputPiece));
  worker_.sendInput({});
}

void DebugClient::ask(const DebugQuery& query, const Answered& done, Purpose purpose) {
  // The worker keeps the limit itself, for each of the several runs that a question may take.
  const std::chrono::milliseconds limit = patienceFor(20 * limitSeconds_);
  worker_.call(
      requests::Debug{subject_, query},
      {.timeLimit = limit, .grace = limit, .queue = static_cast<int>(purpose)},
      [done](const Outcome<DebugView>& outcome) { done(answerIn(outcome, lostDebugger)); });
}

}  // namespace kernelpad
