#include "core/ipc/compile_client.h"

#include "core/base/cbor.h"

namespace kernelpad {
namespace {

// Longer than a heavy header takes: a new worker would have to compile the harness again too.
constexpr std::chrono::seconds kSupersededCompileGrace{5};

Problem problemOf(const WorkerFailure& failure, std::chrono::milliseconds timeLimit) {
  if (failure.link) return *failure.link;
  if (failure.kind == WorkerFailure::Kind::NotStarted) {
    return {Problem::Cause::Machine, "The compiler could not be started: " + failure.reason + '.',
            "kernelpad and kpad must be of one release, in one folder."};
  }
  const QString remedy = "The next compile starts a new one.";
  if (failure.kind == WorkerFailure::Kind::TimedOut) {
    return {Problem::Cause::UserCode,
            QString("The compiler was stopped after %1 s.")
                .arg(std::chrono::duration<double>(timeLimit).count()),
            remedy};
  }
  return {Problem::Cause::Machine, "The compiler's process was lost: " + failure.reason + '.',
          remedy};
}

}  // namespace

Problem whyNoProgram(const Compilation& compilation) {
  const auto error = std::ranges::find(compilation.diagnostics, Diagnostic::Severity::Error,
                                       &Diagnostic::severity);
  if (error != compilation.diagnostics.end())
    return {Problem::Cause::UserCode,
            error->line ? QString("Line %1: %2").arg(QString::number(*error->line), error->message)
                        : error->message};
  const Problem bare{Problem::Cause::UserCode, "The file has no //> lines that say what to run.",
                     "Running it proposes some."};
  return compilation.problem.value_or(compilation.whyNotRunnable.value_or(bare));
}

Result<QString> standaloneOf(const Compilation& compilation) {
  if (compilation.standalone.isEmpty()) return tl::unexpected(whyNoProgram(compilation));
  return compilation.standalone;
}

CompileClient::CompileClient(std::chrono::milliseconds timeLimit) : timeLimit_(timeLimit) {}

void CompileClient::survey(std::function<void(const Result<CompilerSurvey>&)> done,
                           const QString& machine) {
  worker_.moveTo(machine);
  worker_.call(
      {protocol::Kind::Survey,
       {},
       timeLimit_,
       timeLimit_,
       protocol::isSoundCompilerSurvey,
       [this, done = std::move(done)](const WorkerCall::Answer& answer) {
         done(
             answer.map(cbor::read<CompilerSurvey>).map_error([this](const WorkerFailure& failure) {
               return problemOf(failure, timeLimit_);
             }));
       }});
}

void CompileClient::compile(const CompileRequest& request,
                            std::function<void(const Compilation&)> done) {
  worker_.moveTo({});
  worker_.call({protocol::Kind::Compile, cbor::write(request), timeLimit_, kSupersededCompileGrace,
                nullptr, [this, done = std::move(done)](const WorkerCall::Answer& answer) {
                  lostItsWorker_ = !answer && answer.error().kind == WorkerFailure::Kind::Ended;
                  done(answer ? cbor::read<Compilation>(*answer)
                              : Compilation{problemOf(answer.error(), timeLimit_)});
                }});
}

}  // namespace kernelpad
