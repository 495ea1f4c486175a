#include "core/ipc/compile_client.h"

namespace kernelpad {
namespace {

// Longer than a heavy header takes: a new worker would have to compile the harness again too.
constexpr std::chrono::seconds kSupersededCompileGrace{5};

Problem problemOf(std::chrono::milliseconds timeLimit, const WorkerFailure& failure) {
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

template <class Request>
void CompileClient::ask(const Request& request,
                        std::function<void(const Result<typename Request::Answer>&)> done,
                        const QString& machine) {
  worker_.moveTo(machine);
  worker_.call(request, {timeLimit_, kSupersededCompileGrace},
               [this, done = std::move(done)](const Outcome<typename Request::Answer>& outcome) {
                 lostItsWorker_ = !outcome && outcome.error().kind == WorkerFailure::Kind::Ended;
                 done(answerIn(outcome, std::bind_front(problemOf, timeLimit_)));
               });
}

void CompileClient::survey(std::function<void(const Result<CompilerSurvey>&)> done,
                           const QString& machine) {
  ask(requests::SurveyCompilers(), std::move(done), machine);
}

void CompileClient::compile(const CompileRequest& request,
                            std::function<void(const Compilation&)> done) {
  ask(requests::Compile{request}, [done = std::move(done)](const Result<Compilation>& answer) {
    done(answer ? *answer : Compilation{answer.error()});
  });
}

void CompileClient::admit(const CompileRequest& source, const QList<QStringList>& combinations,
                          std::function<void(const Result<QList<bool>>&)> done) {
  ask(requests::AdmitCombinations{source, combinations}, std::move(done));
}

void CompileClient::exportProgram(const CompileRequest& source,
                                  std::function<void(const ExportedProgram&)> done) {
  ask(requests::ExportProgram{source},
      [done = std::move(done)](const Result<ExportedProgram>& answer) {
        done(answer ? *answer : ExportedProgram{{answer.error()}});
      });
}

void CompileClient::disassemble(const Compilation& compilation, bool withLines,
                                std::function<void(const Result<QByteArray>&)> done) {
  if (compilation.cubin.isEmpty()) {
    done(usageProblem(compilation.target + " gives only PTX.", "Choose an sm_ target."));
  } else {
    ask(requests::Disassemble{compilation.cubin, compilation.target, withLines}, std::move(done));
  }
}

}  // namespace kernelpad
