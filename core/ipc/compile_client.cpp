#include "core/ipc/compile_client.h"

#include "core/ipc/call_builds.h"
#include "core/ipc/compile_route.h"

namespace kernelpad {
namespace {

// Longer than a heavy header takes: a new worker would have to compile the harness again too.
constexpr std::chrono::seconds kSupersededCompileGrace{5};
constexpr std::chrono::milliseconds kTypingPause{300};
/// How many times NVRTC's time limit nvcc has. It also reads the host's code and headers.
constexpr int kNvccPatience = 5;

Compilation& compilationIn(Compilation& answer) { return answer; }
Compilation& compilationIn(ExportedProgram& answer) { return answer.compilation; }

template <class Answer>
Answer answerOrWhyNot(const Result<Answer>& reply) {
  Answer answer = reply.value_or(Answer());
  if (!reply) compilationIn(answer).problem = reply.error();
  return answer;
}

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

CompileClient::CompileClient(std::chrono::milliseconds timeLimit) : timeLimit_(timeLimit) {
  pause_.setSingleShot(true);
  pause_.callOnTimeout([this] { std::exchange(afterPause_, nullptr)(); });
}

template <class Request>
void CompileClient::ask(const Request& request,
                        std::function<void(const Result<typename Request::Answer>&)> done,
                        const QString& machine) {
  worker_.moveTo(machine);
  worker_.call(request, {timeLimit_, kSupersededCompileGrace},
               [this, done = std::move(done)](const Outcome<typename Request::Answer>& outcome) {
                 lostItsWorker_ = !outcome && outcome.error().kind == WorkerFailure::Kind::Ended;
                 gaveNoAnswer_ =
                     !outcome && outcome.error().kind != WorkerFailure::Kind::NotStarted;
                 done(answerIn(outcome, std::bind_front(problemOf, timeLimit_)));
               });
}

void CompileClient::survey(std::function<void(const Result<CompilerSurvey>&)> done,
                           const QString& machine) {
  ask(requests::SurveyCompilers(), std::move(done), machine);
}

void CompileClient::prepare() {
  ask(requests::SurveyCompilers{.withNvcc = false},
      [](const Result<CompilerSurvey>& /*survey*/) {});
}

template <class Request>
void CompileClient::askNvcc(Request request,
                            std::function<void(const Result<typename Request::Answer>&)> done) {
  request.source.compiler = CompilerChoice::Nvcc;
  const std::chrono::milliseconds timeLimit = timeLimit_ * kNvccPatience;
  nvccWorker_.call(
      request, {timeLimit, std::chrono::milliseconds(0)},
      [timeLimit, done = std::move(done)](const Outcome<typename Request::Answer>& outcome) {
        done(answerIn(outcome, std::bind_front(problemOf, timeLimit)));
      });
}

template <class Request>
void CompileClient::route(Request request,
                          const std::function<void(const typename Request::Answer&)>& done,
                          const Done& early) {
  using Answer = typename Request::Answer;
  pause_.stop();
  nvccWorker_.withdraw<Request>();
  nvccWorker_.withdraw<requests::BuildProgram>();
  request.source.compiler = compile_route::choiceFor(request.source);
  if (request.source.compiler == CompilerChoice::Nvcc) {
    worker_.withdraw<Request>();
    lostItsWorker_ = false;
    askNvcc(request, [done](const Result<Answer>& answer) { done(answerOrWhyNot(answer)); });
    return;
  }
  ask(request, [this, request, done, early](const Result<Answer>& reply) {
    Answer answer = answerOrWhyNot(reply);
    Compilation& first = compilationIn(answer);
    if (request.source.compiler == CompilerChoice::Nvrtc ||
        compile_route::refusesItsValues(request.source, first)) {
      first.needsNvcc = false;
    } else if (first.needsNvcc || gaveNoAnswer_) {
      const auto conclude = [this, request, first, done](const Result<Answer>& second) {
        Answer last = answerOrWhyNot(second);
        Compilation& compilation = compilationIn(last);
        if (!compilation.problem) lostItsWorker_ = false;
        compilation = compile_route::verdict(request.source, first, compilation);
        done(last);
      };
      afterPause_ = [this, request, conclude] { askNvcc(request, conclude); };
      pause_.start(early ? kTypingPause : std::chrono::milliseconds(0));
      const std::optional<Compilation> shown = compile_route::worthShowing(request.source, first);
      if (early && shown) early(*shown);
      return;
    } else if (first.ok()) {
      compile_route::noteFastPath(request.source);
    }
    done(answer);
  });
}

void CompileClient::compile(const CompileRequest& request, const Done& done, const Done& early) {
  route(
      requests::Compile{request},
      [this, done, early](const Compilation& compilation) { buildCalls(compilation, done, early); },
      early);
}

void CompileClient::buildCalls(Compilation compilation, const Done& done, const Done& early) {
  const std::optional<BuildRequest> build = call_builds::next(compilation);
  if (!build) {
    done(compilation);
    return;
  }
  const std::chrono::milliseconds timeLimit = timeLimit_ * kNvccPatience;
  const auto take = [this, compilation, done, timeLimit](const Outcome<ProgramBuild>& outcome) {
    Compilation further = compilation;
    call_builds::take(further, answerIn(outcome, std::bind_front(problemOf, timeLimit)));
    buildCalls(further, done, {});
  };
  afterPause_ = [this, request = requests::BuildProgram{*build}, timeLimit, take] {
    nvccWorker_.call(request, {timeLimit, std::chrono::milliseconds(0)}, take);
  };
  pause_.start(early ? kTypingPause : std::chrono::milliseconds(0));
  if (early) early(compilation);
}

void CompileClient::admit(const CompileRequest& source, const QList<QStringList>& combinations,
                          const std::function<void(const Result<QList<bool>>&)>& done) {
  requests::AdmitCombinations request{source, combinations};
  const bool mayUseNvcc = compile_route::choiceFor(source) != CompilerChoice::Nvrtc;
  request.source.compiler = CompilerChoice::Nvrtc;
  nvccWorker_.withdraw<requests::AdmitCombinations>();
  ask(request, [this, request, mayUseNvcc, done](const Result<QList<bool>>& admitted) {
    // Only a single combination is worked out with the file's code.
    if (!mayUseNvcc || request.combinations.size() != 1 || (admitted && !admitted->isEmpty())) {
      done(admitted);
      return;
    }
    askNvcc(request, [this, admitted, done](const Result<QList<bool>>& second) {
      const bool answered = second && !second->isEmpty();
      if (answered) lostItsWorker_ = false;
      done(answered ? second : admitted);
    });
  });
}

void CompileClient::exportProgram(const CompileRequest& source,
                                  const std::function<void(const ExportedProgram&)>& done) {
  route(requests::ExportProgram{source}, done, {});
}

void CompileClient::stop() {
  pause_.stop();
  worker_.stop();
  nvccWorker_.stop();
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
