#include <QDir>

#include "app/kpad/commands.h"
#include "app/kpad/program_terminal.h"
#include "app/kpad/terminal.h"
#include "core/jobs/await.h"
#include "core/report/program_text.h"

namespace kernelpad::cli {
namespace {

/// Each try shrinks one constant, and a program may have several.
constexpr int kMostShrinks = 6;

void printTimeline(const Execution& execution) {
  if (execution.events.isEmpty()) return;
  QList<QStringList> rows{{"Line", "Stream", "Event", "Of", "Size", "Start", "Time"}};
  for (const ProgramEvent& event : execution.events) {
    rows.append({event.place ? QFileInfo(event.place->file).fileName() + ':' +
                                   QString::number(event.place->line)
                             : QString(),
                 phrases::streamOf(event), phrases::kindOf(event), phrases::shortened(event.name),
                 phrases::sizeOf(event), phrases::startOf(event), phrases::durationOf(event)});
  }
  printTable(rows, rows.first().indexOf("Start"));
  if (const QString summary = phrases::summaryOf(execution); !summary.isEmpty()) printLine(summary);
}

class ExecCommand {
 public:
  ExecCommand(const ExecOptions& options, const CommonOptions& common)
      : options_(options), common_(common), terminal_(common.asJson, options.shrinks) {}

  int carryOut() {
    Result<ProgramOrder> order = makeOrder();
    if (!order) return terminal_.refuse(order.error());
    const Execution execution = runAndShrink(*order);
    return terminal_.conclude(execution, order->build, options_.outputFolder, edits_,
                              options_.timeline ? printTimeline : nullptr);
  }

 private:
  Result<ProgramOrder> makeOrder() {
    const SourceOptions& source = options_.source;
    if (source.compiler == CompilerChoice::Nvrtc)
      return usageProblem("NVRTC cannot compile host code, so only nvcc builds a whole program.");
    if (!source.assignments.isEmpty())
      return usageProblem("A whole program has no let or tune lines to set.",
                          "Define a macro with -D.");
    if (options_.settings.arguments.join(' ').contains(QChar::ReplacementCharacter))
      return usageProblem(
          "One of the program's arguments is not UTF-8, so it would not arrive as it is.");
    ProgramOrder order{{.target = source.target,
                        .includeFolders = source.includeFolders,
                        .definitions = source.definitions},
                       options_.settings};
    for (const QString& path : options_.paths) {
      const Result<CompileRequest> file = makeRequest({path});
      KERNELPAD_TRY(file);
      const QString name = QDir::cleanPath(file->name);
      // A pattern such as *.cu *.h names headers too, and the files include those themselves.
      if (std::ranges::count(order.build.files, name, &SourceText::name) > 0 ||
          QStringList{"h", "hpp", "cuh"}.contains(QFileInfo(name).suffix()))
        continue;
      order.build.files.append({name, file->text});
      terminal_.nameFile(name, path);
    }
    if (order.build.files.isEmpty())
      return usageProblem("A program needs a file that is not a header.");
    const auto choice = parseLaunchChoice(options_.capture);
    KERNELPAD_TRY(choice);
    order.settings.capture = *choice;
    DeviceClient devices;
    const QString& machine = common_.machine();
    const Result<DeviceInfo> device = pickDevice(
        needsSurvey(machine, options_.device) ? awaitSurvey(devices, machine) : DriverSurvey(),
        options_.device);
    KERNELPAD_TRY(device);
    order.build.device = *device;
    return order;
  }

  Execution runAndShrink(ProgramOrder& order) {
    for (;;) {
      order.stopsForEdit = options_.shrinks && edits_.size() < kMostShrinks;
      Execution execution = terminal_.run(order);
      const std::optional<FileEdit> edit = execution.offeredEdit();
      if (!order.stopsForEdit || !edit || outputFailed() || !applyEdit(*edit, order.build))
        return execution;
      edits_.append(*edit);
      edits_.last().file = terminal_.pathAsGiven(edit->file);
      printLine(QString("kpad: too large for the simulator. Starting again with %1 in place of %2, "
                        "on line %3 of %4.")
                    .arg(edit->replacement.text, edit->old, QString::number(edit->replacement.line),
                         edits_.last().file),
                stderr);
    }
  }

  const ExecOptions& options_;
  const CommonOptions& common_;
  ProgramTerminal terminal_;
  QList<FileEdit> edits_;
};

}  // namespace

Result<int> execCommand(const ExecOptions& options, const CommonOptions& common) {
  return ExecCommand(options, common).carryOut();
}

}  // namespace kernelpad::cli
