#include "app/kpad/commands.h"
#include "app/kpad/run_text.h"
#include "app/kpad/terminal.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/sim/sim_device.h"
#include "core/worker/await.h"

namespace kernelpad::cli {
namespace {

/// As far as the command got.
struct Outcome {
  std::optional<DeviceInfo> device;
  Compilation compilation;
  std::optional<RunResult> run;
};

Result<void> checkVariants(const QStringList& wanted, const Program& program) {
  QStringList names;
  for (const ProgramVariant& variant : program.variants) names.append(variant.name);
  for (const QString& name : wanted) {
    if (names.contains(name)) continue;
    return usageProblem(QString("The file has no variant named \"%1\".").arg(name),
                        "It has: " + names.join(", ") + '.');
  }
  return {};
}

/// A file with no //> lines is compiled with proposed ones after it, so that no line of it moves.
Compilation compileToRun(CompileClient& compiler, CompileRequest request) {
  const QStringList assignments = request.assignments;
  // They may be for the lets that are about to be proposed.
  if (!request.text.contains("//>")) request.assignments.clear();
  Compilation first = awaitCompile(compiler, request);
  if (!first.proposal) return first;
  Proposal proposal = *first.proposal;
  while (!request.text.isEmpty() && request.text.back().isSpace()) request.text.chop(1);
  request.text += "\n\n";
  proposal.line = static_cast<int>(request.text.count('\n')) + 1;
  request.text += proposal.lines.join('\n');
  request.assignments = assignments;
  Compilation proposed = awaitCompile(compiler, request);
  proposed.proposal = proposal;
  return proposed;
}

void printProposal(const Proposal& proposal) {
  printLine(
      QString(
          "The file has no //> lines. These are a guess at how to run %1, counted from line %2:")
          .arg(proposal.kernel, QString::number(proposal.line)));
  printLine(proposal.lines.join('\n') + '\n');
}

Result<void> compileAndRun(const RunOptions& options, Outcome& outcome) {
  Result<CompileRequest> request = makeRequest(options.source);
  KERNELPAD_TRY(request);
  CompileClient compiler;
  DeviceClient devices;
  compiler.survey([](const auto&) {});  // so that it loads NVRTC while the driver starts
  const DriverSurvey survey =
      options.device == simulatorInfo().id ? DriverSurvey() : awaitSurvey(devices);
  const Result<DeviceInfo> device = chooseDevice(survey, options.device);
  KERNELPAD_TRY(device);
  outcome.device = *device;
  if (survey.problem)
    printLine("kpad: running in the simulator. " + survey.problem->message, stderr);

  devices.open(*device);
  request->device = *device;
  request->goal = CompileGoal::Program;
  showProgress("Compiling");
  request->kernel = options.kernel;
  outcome.compilation = compileToRun(compiler, *request);
  restorePath(outcome.compilation, options.source);
  if (outcome.compilation.whyNotRunnable)
    return tl::unexpected(*outcome.compilation.whyNotRunnable);
  if (!outcome.compilation.program) return {};
  if (!options.kernel.isEmpty() && !outcome.compilation.proposal) {
    return usageProblem("--kernel is for a file with no //> lines.",
                        "Choose among this file's with --variant.");
  }

  const Program& program = *outcome.compilation.program;
  KERNELPAD_TRY(checkVariants(options.variants, program));
  outcome.run = awaitRun(devices, *device, program, options.settings, options.variants,
                         [](const RunResult& run) { showProgress(phrases::stage(run)); });
  return {};
}

}  // namespace

int runCommand(const RunOptions& options, bool asJson) {
  Outcome outcome;
  if (const Result<void> tried = compileAndRun(options, outcome); !tried)
    outcome.compilation.problem = tried.error();
  showProgress({});
  const std::optional<Problem>& problem =
      outcome.run ? outcome.run->problem : outcome.compilation.problem;

  if (asJson) {
    printJson(json::run(outcome.device, outcome.compilation, outcome.run));
  } else {
    if (outcome.compilation.proposal) printProposal(*outcome.compilation.proposal);
    printDiagnostics(outcome.compilation.diagnostics);
    if (outcome.run && !outcome.run->variants.isEmpty())
      printRun(*outcome.run, options.source.path);
    if (problem) printProblem(*problem);
  }
  if (outcome.run && outcome.run->ok()) return 0;
  return static_cast<int>(problem ? problem->cause : Problem::Cause::UserCode);
}

}  // namespace kernelpad::cli
