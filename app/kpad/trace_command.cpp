#include <QDir>

#include "app/kpad/commands.h"
#include "app/kpad/interruption.h"
#include "app/kpad/program_terminal.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/jobs/await.h"
#include "core/report/program_text.h"

namespace kernelpad::cli {
namespace {

void printRanking(const Execution& execution) {
  constexpr qsizetype kMostRows = 30;
  if (execution.kernels.isEmpty()) {
    if (execution.exitCode && execution.faults.isEmpty()) printLine("No kernel ran to its end.");
    return;
  }
  double total = 0;
  for (const KernelTotal& kernel : execution.kernels) total += kernel.total;
  QList<QStringList> rows{{"Kernel", "Share", "Total", "Launches", "Mean", "Longest", "Its N"}};
  for (const KernelTotal& kernel : execution.kernels.mid(0, kMostRows)) {
    rows.append({phrases::shortened(kernel.name),
                 total > 0 ? units::percent(kernel.total / total) : QString(),
                 units::duration(kernel.total), units::count(kernel.launches),
                 units::duration(kernel.total / static_cast<double>(kernel.launches)),
                 units::duration(kernel.longest),
                 kernel.choice ? QString::number(kernel.choice->number) : QString()});
  }
  printTable(rows, 1);
  if (const qsizetype more = execution.kernels.size() - kMostRows; more > 0)
    printLine("--json lists " + units::counted(more, "more kernel") + '.');
  if (execution.eventsLeftOut == 0) printLine(phrases::summaryOf(execution));
  if (const std::optional<LaunchChoice>& choice = execution.kernels.first().choice)
    printLine("To save the first kernel's longest launch, add: --capture " + choice->text() +
              " -o DIR");
}

Result<ProgramOrder> traceOrderOf(const ExecOptions& options, const CommonOptions& common) {
  if (options.settings.arguments.isEmpty())
    return usageProblem("kpad trace needs a command.",
                        "Put it after --, as in: kpad trace -- ./app");
  const SourceOptions& source = options.source;
  ProgramOrder order{{.target = source.target,
                      .includeFolders = source.includeFolders,
                      .definitions = source.definitions},
                     options.settings,
                     true,
                     options.device.isEmpty()};
  const auto choice = parseLaunchChoice(options.capture);
  KERNELPAD_TRY(choice);
  order.settings.capture = *choice;
  if (!source.path.isEmpty()) {
    const Result<CompileRequest> file = makeRequest({source.path});
    KERNELPAD_TRY(file);
    order.build.files.append({QDir::cleanPath(file->name), file->text});
  }
  if (!needsSurvey({}, options.device))
    return usageProblem("kpad trace watches a command on a GPU, and cannot use the simulator.",
                        "kpad exec runs a program's source there.");
  DeviceClient devices;
  // Asking for a GPU by its number keeps the simulator from standing in.
  const Result<DeviceInfo> device = pickDevice(awaitSurvey(devices, common.machine()),
                                               options.device.isEmpty() ? "0" : options.device);
  KERNELPAD_TRY(device);
  order.build.device = *device;
  return order;
}

}  // namespace

Result<int> traceCommand(const ExecOptions& options, const CommonOptions& common) {
  ProgramTerminal terminal(common.asJson, false);
  const Result<ProgramOrder> order = traceOrderOf(options, common);
  if (!order) return terminal.refuse(order.error());
  for (const SourceText& file : order->build.files)
    terminal.nameFile(file.name, options.source.path);
  const Interruption interruption([&] { terminal.stop(); });
  return terminal.conclude(terminal.run(*order), order->build, options.outputFolder, {},
                           order->settings.capture ? nullptr : printRanking);
}

}  // namespace kernelpad::cli
