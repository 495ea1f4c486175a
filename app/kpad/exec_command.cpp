#include <unistd.h>

#include <QDir>
#include <QRegularExpression>
#include <QSocketNotifier>

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/jobs/program_job.h"
#include "core/report/json.h"
#include "core/report/program_text.h"

namespace kernelpad::cli {
namespace {

/// Each try shrinks one constant, and a program may have several.
constexpr int kMostShrinks = 6;

Result<LaunchChoice> parseLaunchChoice(const QString& text) {
  static const QRegularExpression form(R"(\A(.*?[^:])(?::([1-9]\d{0,11}))?\z)");
  const QRegularExpressionMatch match = form.match(text);
  if (!match.hasMatch() || match.captured(1).remove("::").contains(':'))
    return usageProblem(QString("\"%1\" is not KERNEL or KERNEL:N, with N from 1.").arg(text));
  return LaunchChoice{match.captured(1), match.hasCaptured(2) ? match.captured(2).toLongLong() : 1};
}

/// `kpad exec`: a ProgramJob between the terminal's streams.
class ExecCommand {
 public:
  ExecCommand(const ExecOptions& options, const CommonOptions& common)
      : options_(options), common_(common) {
    input_.setEnabled(false);
    QObject::connect(&input_, &QSocketNotifier::activated, [this] { passInputOn(); });
  }

  int carryOut() {
    Result<ProgramOrder> order = makeOrder();
    Execution execution{Execution::Stage::Ended};
    if (order) execution = runAndShrink(*order);
    if (!order) execution.problem = order.error();
    QString experiment;
    if (execution.captured) {
      const Result<QString> saved = saveExperiment(execution, order->build, options_.outputFolder);
      if (!saved) execution.problem = saved.error();
      experiment = saved.value_or(QString());
    }
    if (common_.asJson) {
      printJson(json::execution(named(execution), edits_, experiment));
    } else {
      printEnding(named(execution), experiment);
    }
    if (execution.ok()) return 0;
    return static_cast<int>(execution.problem ? execution.problem->cause
                                              : Problem::Cause::UserCode);
  }

 private:
  Result<ProgramOrder> makeOrder() {
    const SourceOptions& source = options_.source;
    if (source.compiler == CompilerChoice::Nvrtc)
      return usageProblem("NVRTC cannot compile host code, so only nvcc builds a whole program.");
    if (!source.assignments.isEmpty())
      return usageProblem("A whole program has no let or tune lines to set.",
                          "Define a macro with -D.");
    ProgramOrder order{{.target = source.target,
                        .includeFolders = source.includeFolders,
                        .definitions = source.definitions},
                       options_.settings};
    for (const QString& path : options_.paths) {
      const Result<CompileRequest> file = makeRequest({path});
      KERNELPAD_TRY(file);
      const QString name = QDir::cleanPath(file->name);
      // A pattern such as *.cu *.h names headers too, and the files include those themselves.
      if (givenPaths_.contains(name) ||
          QStringList{"h", "hpp", "cuh"}.contains(QFileInfo(name).suffix()))
        continue;
      order.build.files.append({name, file->text});
      givenPaths_.insert(name, path);
    }
    if (order.build.files.isEmpty())
      return usageProblem("A program needs a file that is not a header.");
    if (!options_.capture.isEmpty()) {
      const Result<LaunchChoice> choice = parseLaunchChoice(options_.capture);
      KERNELPAD_TRY(choice);
      order.settings.capture = *choice;
    }
    DeviceClient devices;
    const QString& machine = common_.machine();
    const Result<DeviceInfo> device = pickDevice(
        needsSurvey(machine, options_.device) ? awaitSurvey(devices, machine) : DriverSurvey(),
        options_.device);
    KERNELPAD_TRY(device);
    if (order.settings.capture && !device->simulated)
      return usageProblem("Only the simulator can capture a launch.", "Add --device sim.");
    order.build.device = *device;
    if (machine.isEmpty()) order.settings.folder = QDir(order.settings.folder).absolutePath();
    order.settings.typedInput = isatty(STDIN_FILENO) != 0;
    return order;
  }

  Execution runAndShrink(ProgramOrder& order) {
    for (;;) {
      Execution execution = run(order);
      const std::optional<FileEdit> edit = execution.offeredEdit();
      if (!options_.shrinks || !edit || edits_.size() == kMostShrinks ||
          !applyEdit(*edit, order.build))
        return execution;
      edits_.append(*edit);
      edits_.last().file = pathAsGiven(edit->file);
      printLine(QString("kpad: too large for the simulator. Starting again with %1 in place of %2, "
                        "on line %3 of %4.")
                    .arg(edit->replacement.text, edit->old, QString::number(edit->replacement.line),
                         edits_.last().file),
                stderr);
    }
  }

  Execution run(const ProgramOrder& order) {
    showProgress("Building");
    return await<Execution>([&](const auto& done) {
      job_.start(order, [this, done](const Execution& execution, const ProgramUpdate& update) {
        if (!common_.asJson) show(execution, update);
        if (update.tookInput) input_.setEnabled(!inputEnded_);
        if (outputFailed()) job_.stop();
        if (execution.busy()) return;
        input_.setEnabled(false);
        done(execution);
      });
      toldOfBuild_ = false;
      if (!inputSoFar_.isEmpty()) job_.sendInput(inputSoFar_);
      if (inputEnded_) job_.sendInput({});
      input_.setEnabled(!inputEnded_);
    });
  }

  /// One piece at a time, so that an endless input fills no memory.
  void passInputOn() {
    char bytes[64 << 10];
    const ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    input_.setEnabled(false);
    inputEnded_ = count <= 0;
    const QByteArray piece(bytes, std::max<ssize_t>(count, 0));
    if (options_.shrinks) inputSoFar_ += piece;
    job_.sendInput(piece);
  }

  void show(const Execution& execution, const ProgramUpdate& update) {
    if (execution.stage == Execution::Stage::Building) return;
    if (!std::exchange(toldOfBuild_, true)) {
      showProgress({});
      printDiagnostics(named(execution).compilation.diagnostics);
    }
    printBytes(update.output, stdout);
    printBytes(update.errorOutput, stderr);
    for (const QByteArray& text : {update.output, update.errorOutput})
      if (!text.isEmpty()) withinLine_ = !text.endsWith('\n');
  }

  void printEnding(const Execution& execution, const QString& experiment) const {
    if (execution.ok() && execution.faults.isEmpty() && !execution.captured && !options_.timeline)
      return;
    if (withinLine_) printLine({}, stderr);
    if (options_.timeline) printTimeline(execution);
    for (const ProgramFault& fault : execution.faults)
      printDiagnostics(phrases::asDiagnostics(fault, options_.paths.first()));
    if (execution.problem) {
      printProblem(*execution.problem);
    } else if (!experiment.isEmpty()) {
      printLine("kpad: the launch is now an experiment: " + experiment, stderr);
    } else if (!execution.ok()) {
      printLine("kpad: " + phrases::outcome(execution) + '.', stderr);
    }
    if (execution.offeredEdit() && !options_.shrinks)
      printLine("  --shrink runs it with that edit, and leaves the file as it is.", stderr);
  }

  static void printTimeline(const Execution& execution) {
    if (execution.events.isEmpty()) return;
    QList<QStringList> rows{{"Line", "Stream", "Event", "Of", "Size"}};
    for (const ProgramEvent& event : execution.events) {
      rows.append(
          {event.place
               ? QFileInfo(event.place->file).fileName() + ':' + QString::number(event.place->line)
               : QString(),
           phrases::streamOf(event), phrases::kindOf(event), event.name, phrases::sizeOf(event)});
    }
    printTable(rows, rows.first().size());
    printLine(phrases::totalsOf(execution));
  }

  QString pathAsGiven(const QString& file) const { return givenPaths_.value(file, file); }

  /// With its files named as the user did.
  Execution named(Execution execution) const {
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

  const ExecOptions& options_;
  const CommonOptions& common_;
  QHash<QString, QString> givenPaths_;
  ProgramJob job_;
  QSocketNotifier input_{STDIN_FILENO, QSocketNotifier::Read};
  /// Kept only to be given again after an edit.
  QByteArray inputSoFar_;
  bool inputEnded_ = false;
  QList<FileEdit> edits_;
  bool toldOfBuild_ = false;
  bool withinLine_ = false;
};

}  // namespace

Result<int> execCommand(const ExecOptions& options, const CommonOptions& common) {
  return ExecCommand(options, common).carryOut();
}

}  // namespace kernelpad::cli
