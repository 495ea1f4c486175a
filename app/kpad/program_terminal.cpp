#include "app/kpad/program_terminal.h"

#include <QDir>
#include <QRegularExpression>

#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/report/json.h"
#include "core/report/program_text.h"

namespace kernelpad::cli {

Result<std::optional<LaunchChoice>> parseLaunchChoice(const QString& text) {
  if (text.isEmpty()) return std::nullopt;
  static const QRegularExpression form(R"(\A(.*?[^:])(?::([1-9]\d{0,11}))?\z)");
  const QRegularExpressionMatch match = form.match(text);
  if (!match.hasMatch() || match.captured(1).remove("::").contains(':'))
    return usageProblem(QString("\"%1\" is not KERNEL or KERNEL:N, with N from 1.").arg(text));
  return LaunchChoice{match.captured(1), match.hasCaptured(2) ? match.captured(2).toLongLong() : 1};
}

ProgramTerminal::ProgramTerminal(bool asJson, bool keepsInput)
    : asJson_(asJson), keepsInput_(keepsInput) {
  input_.setEnabled(false);
  QObject::connect(&input_, &QSocketNotifier::activated, [this] { passInputOn(); });
}

Execution ProgramTerminal::run(ProgramOrder order) {
  ProgramSettings& settings = order.settings;
  if (order.build.device.machine.isEmpty()) settings.folder = QDir(settings.folder).absolutePath();
  settings.typedInput = isatty(STDIN_FILENO) != 0;
  if (!order.build.files.isEmpty()) showProgress("Building");
  toldOfBuild_ = false;
  return await<Execution>([&](const auto& done) {
    job_.start(order, [this, done](const Execution& execution, const ProgramUpdate& update) {
      if (!asJson_) show(execution, update);
      if (update.tookInput) input_.setEnabled(!inputEnded_);
      if (outputFailed()) job_.stop();
      if (execution.busy()) return;
      input_.setEnabled(false);
      done(execution);
    });
    if (!inputSoFar_.isEmpty()) job_.sendInput(inputSoFar_);
    if (inputEnded_) job_.sendInput({});
    input_.setEnabled(!inputEnded_);
  });
}

/// One piece at a time, so that an endless input fills no memory.
void ProgramTerminal::passInputOn() {
  char bytes[64 << 10];
  const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  input_.setEnabled(false);
  inputEnded_ = count <= 0;
  const QByteArray piece(bytes, std::max<ssize_t>(count, 0));
  if (keepsInput_) inputSoFar_ += piece;
  job_.sendInput(piece);
}

void ProgramTerminal::show(const Execution& execution, const ProgramUpdate& update) {
  if (execution.stage == Execution::Stage::Building) return;
  if (!std::exchange(toldOfBuild_, true)) {
    showProgress({});
    printDiagnostics(named(execution).compilation.diagnostics);
  }
  printBytes(update.output, stdout);
  printBytes(update.errorOutput, stderr);
  for (const QByteArray& text : {update.output, update.errorOutput})
    if (!text.isEmpty()) withinLine_ = !text.endsWith('\n');
  if (update.faults) showPace(named(execution));
}

/// It cannot wait for the program's end, as the other findings do.
void ProgramTerminal::showPace(const Execution& execution) {
  const auto slow =
      std::ranges::find(execution.faults, ProgramFault::Kind::Slow, &ProgramFault::kind);
  if (slow == execution.faults.end() || std::exchange(toldOfPace_, slow->message) == slow->message)
    return;
  if (std::exchange(withinLine_, false)) printLine({}, stderr);
  printDiagnostics(phrases::asDiagnostics(*slow, "kpad"));
}

int ProgramTerminal::conclude(Execution execution, const BuildRequest& build, const QString& folder,
                              const QList<FileEdit>& edits, void (*report)(const Execution&)) {
  QString experiment;
  if (execution.captured) {
    const Result<QString> saved = saveExperiment(execution, build, folder);
    if (!saved) execution.problem = saved.error();
    experiment = saved.value_or(QString());
  }
  execution = named(execution);
  if (asJson_) {
    printJson(json::execution(execution, edits, experiment));
  } else if (!execution.ok() || !execution.faults.isEmpty() || execution.captured ||
             report != nullptr) {
    if (withinLine_) printLine({}, stderr);
    if (report != nullptr) report(execution);
    printEnding(execution, build.files.isEmpty() ? "kpad" : pathAsGiven(build.files.first().name),
                experiment);
  }
  if (execution.ok()) return 0;
  return static_cast<int>(execution.problem ? execution.problem->cause : Problem::Cause::UserCode);
}

void ProgramTerminal::printEnding(const Execution& execution, const QString& mainFile,
                                  const QString& experiment) const {
  for (const ProgramFault& fault : execution.faults)
    if (fault.kind != ProgramFault::Kind::Slow)
      printDiagnostics(phrases::asDiagnostics(fault, mainFile));
  if (execution.problem) {
    printProblem(*execution.problem);
  } else if (!experiment.isEmpty()) {
    printLine("kpad: the launch is now an experiment: " + experiment, stderr);
  } else if (!execution.ok()) {
    printLine("kpad: " + phrases::outcome(execution) + '.', stderr);
  }
  if (execution.offeredEdit() && !keepsInput_)
    printLine("  --shrink runs it with that edit, and leaves the file as it is.", stderr);
}

/// With its files named as the user did.
Execution ProgramTerminal::named(Execution execution) const {
  const auto rename = [&](std::optional<CodePlace>& place) {
    if (place) place->file = pathAsGiven(place->file);
  };
  for (Diagnostic& diagnostic : execution.compilation.diagnostics)
    diagnostic.file = pathAsGiven(diagnostic.file);
  for (ProgramEvent& event : execution.events) rename(event.place);
  for (ProgramFault& fault : execution.faults) {
    rename(fault.place);
    rename(fault.otherPlace);
    if (fault.edit) fault.edit->file = pathAsGiven(fault.edit->file);
  }
  return execution;
}

}  // namespace kernelpad::cli
