#include "core/jobs/program_job.h"

#include <QDir>

#include "core/base/units.h"
#include "core/report/captured_experiment.h"
#include "core/source/host_call_sites.h"
#include "core/source/text_file.h"

namespace kernelpad {

using namespace std::chrono_literals;

namespace {

bool isProbablyTooLarge(const ProgramFault& fault) {
  return fault.kind == ProgramFault::Kind::Slow &&
         fault.severity == Diagnostic::Severity::Warning && fault.edit;
}

}  // namespace

void ProgramBuilds::build(BuildRequest request,
                          const std::function<void(const ProgramBuild&)>& done) {
  request.forAnotherMachine = !request.device.machine.isEmpty();
  worker_.call(
      requests::BuildProgram{std::move(request)}, {.timeLimit = 10min, .grace = 0ms},
      [done](const Outcome<ProgramBuild>& outcome) {
        const Result<ProgramBuild> built = answerIn(outcome, [](const WorkerFailure& failure) {
          return Problem{Problem::Cause::Machine, "The build was lost: " + failure.reason + '.'};
        });
        done(built ? *built : ProgramBuild{{built.error()}});
      });
}

void ProgramJob::start(const ProgramOrder& order, Listener listener) {
  device_.stop();
  order_ = order;
  listener_ = std::move(listener);
  earlyInput_.clear();
  execution_ = {.device = order.build.device, .strict = order.settings.strict};
  if (order.isCommand && order.build.files.isEmpty()) {
    run({.executable = Executable()});
    return;
  }
  if (order.isCommand) {
    prepareCommand();
  } else {
    builds_.build(order.build, [this](const ProgramBuild& built) { run(built); });
  }
  enter(Execution::Stage::Building);
}

void ProgramJob::prepareCommand() {
  const BuildRequest& build = order_.build;
  const SourceText& source = build.files.first();
  compiler_.compile({.name = source.name,
                     .text = source.text,
                     .device = build.device,
                     .target = build.target,
                     .includeFolders = build.includeFolders,
                     .definitions = build.definitions,
                     .goal = CompileGoal::Kernels},
                    [this, name = source.name](const Compilation& compilation) {
                      ProgramBuild built{compilation};
                      if (compilation.ok())
                        built.executable = {.modules = {{name, compilation.ptx}}};
                      run(built);
                    });
}

void ProgramJob::enter(Execution::Stage stage) {
  execution_.stage = stage;
  // A copy, since it may start the next run.
  Listener{listener_}(execution_, {});
}

std::chrono::milliseconds ProgramJob::patience() const {
  // The worker keeps the time limit. This is for one that no longer can.
  return 30s + std::chrono::milliseconds(qRound64(order_.settings.timeLimitSeconds * 1000));
}

void ProgramJob::run(const ProgramBuild& built) {
  execution_.compilation = built.compilation;
  execution_.problem = built.compilation.problem;
  execution_.reusedBuild = built.reused;
  if (!built.executable) {
    enter(Execution::Stage::Ended);
    return;
  }
  const DeviceInfo& device = order_.build.device;
  ProgramRun run{*built.executable, device, order_.seesAllGpus, order_.settings};
  applyArguments(run.executable.sites, run.settings.arguments);
  CallOptions options{patience()};
  if (!device.machine.isEmpty() && !order_.isCommand) {
    options.files = {run.executable.path};
    run.executable.path = protocol::sharedName(run.executable.path);
  }
  device_.moveTo(device.machine);
  device_.call(
      requests::RunProgram{run}, options,
      [this](const Outcome<requests::Nothing>& outcome) { finish(outcome); },
      [this](const ProgramUpdate& update) {
        if (update.tookInput && order_.settings.typedInput) device_.extend(patience());
        execution_.add(update);
        Listener{listener_}(execution_, update);
        if (order_.stopsForEdit && std::ranges::any_of(execution_.faults, isProbablyTooLarge))
          stop();
      });
  for (const QByteArray& bytes : std::exchange(earlyInput_, {})) device_.sendInput(bytes);
  enter(Execution::Stage::Running);
}

void ProgramJob::finish(const Outcome<requests::Nothing>& outcome) {
  const Result<requests::Nothing> ran = answerIn(outcome, [](const WorkerFailure& failure) {
    return Problem{Problem::Cause::Machine,
                   "The worker that ran the program was lost: " + failure.reason + '.'};
  });
  if (!ran) execution_.problem = ran.error();
  const std::optional<LaunchChoice>& chosen = order_.settings.capture;
  if (ran && chosen && !execution_.captured && execution_.exitCode) {
    execution_.problem = {
        Problem::Cause::Usage,
        QString("The program ended without launching %1%2.")
            .arg(chosen->kernel,
                 chosen->number > 1 ? ' ' + units::counted(chosen->number, "time") : QString())};
    if (order_.isCommand && execution_.exitCode != 0)
      execution_.problem->remedy =
          "If it uses PyTorch's CUDA graphs, set PYTORCH_NO_CUDA_MEMORY_CACHING=0.";
  }
  // Whatever memory the simulator took goes with it.
  device_.retire();
  enter(Execution::Stage::Ended);
}

void ProgramJob::sendInput(const QByteArray& bytes) {
  if (execution_.stage == Execution::Stage::Building) earlyInput_.append(bytes);
  if (execution_.stage == Execution::Stage::Running) device_.sendInput(bytes);
}

void ProgramJob::stop() {
  if (!execution_.busy()) return;
  builds_.stop();
  compiler_.stop();
  device_.stop();
  enter(Execution::Stage::Stopped);
}

Result<void> applyEdit(const FileEdit& edit, BuildRequest& request) {
  const QDir own = QFileInfo(request.files.value(0).name).absoluteDir();
  QString* text = nullptr;
  for (SourceText& file : request.files)
    if (file.name == edit.file) text = &file.text;
  for (HeaderText& header : request.headers)
    if (QDir::cleanPath(own.filePath(header.path)) == edit.file) text = &header.text;
  if (text == nullptr) {
    const Result<TextFile> header = readHeaderFile(edit.file);
    KERNELPAD_TRY(header);
    text = &request.headers.emplace_back(HeaderText{own.relativeFilePath(edit.file), header->text})
                .text;
  }
  const std::optional<QString> edited = withEdit(*text, edit);
  if (!edited) return usageProblem(edit.file + " has changed since the edit was offered.");
  *text = *edited;
  return {};
}

Result<QString> saveExperiment(const Execution& execution, const BuildRequest& program,
                               const QString& folder) {
  const Result<QList<ExperimentFile>> files = experimentOf(
      execution.captured.value_or(CapturedLaunch()), program, execution.compilation.kernels);
  KERNELPAD_TRY(files);
  const QDir into(folder);
  for (const ExperimentFile& file : *files) {
    if (const QFileInfo place(into, file.name); place.exists() || place.isSymLink())
      return usageProblem(place.filePath() + " is there already.",
                          "Choose a new folder for the experiment.");
  }
  if (!into.mkpath(".")) return usageProblem("Cannot make the folder " + folder + '.');
  for (qsizetype written = 0; written < files->size(); ++written) {
    const Result<void> done =
        writeFile(into.filePath(files->at(written).name), files->at(written).bytes);
    if (done) continue;
    // Half an experiment would only be in the way of the next try.
    for (const ExperimentFile& file : files->first(written))
      QFile::remove(into.filePath(file.name));
    return tl::unexpected(done.error());
  }
  return into.filePath(files->first().name);
}

}  // namespace kernelpad
