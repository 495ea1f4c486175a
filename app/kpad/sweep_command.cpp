
#include "app/kpad/commands.h"
#include "app/kpad/interruption.h"
#include "app/kpad/sweep_against.h"
#include "app/kpad/sweep_devices.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/jobs/await.h"
#include "core/jobs/baselines.h"
#include "core/jobs/sweep_job.h"
#include "core/report/counter_text.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"
#include "core/source/input_files.h"

namespace kernelpad::cli {
namespace {

/// Ctrl+C stops it, and keeps what was measured.
Sweep awaitSweep(SweepJob& client, const SweepRequest& request) {
  const Interruption interruption([&] { client.stop(); });
  auto sweep = await<Sweep>([&](const auto& done) {
    client.start(request, [done](const Sweep& soFar) {
      if (soFar.busy()) {
        showProgress(phrases::progress(soFar));
      } else {
        done(soFar);
      }
    });
  });

  // It reaches ssh too, whose end may be noticed first.
  if (Interruption::happened() && sweep.problem) {
    sweep.stage = Sweep::Stage::Stopped;
    sweep.problem.reset();
  }
  showProgress({});
  return sweep;
}

std::optional<SearchBudget> budgetOf(const SweepOptions& options) {
  SearchBudget budget;
  if (options.tries > 0) budget.tries = options.tries;
  if (options.seconds > 0) budget.seconds = options.seconds;
  return options.search || budget.tries || budget.seconds ? std::optional(budget) : std::nullopt;
}

/// What --against names, once it is sure that no output would replace that or another input.
Result<QList<StoredWinner>> readBaselines(const SweepOptions& options,
                                          const CompileRequest& source) {
  Result<QList<StoredWinner>> stored;
  ProtectedFiles files;
  if (!options.againstPath.isEmpty()) {
    stored = readStoredSweep(options.againstPath, Blocking::Allowed);
    KERNELPAD_TRY(stored);
    files.add(options.againstPath, "the sweep that --against names");
    if (const std::optional<CompileRequest>& old = stored->first().run.source)
      protectInputs(files, source.name, old->text, source.includeFolders);
  }
  KERNELPAD_TRY(checkOutputPaths(source, {options.csvPath}, files));
  return stored;
}

/// It fills in `sweep` as far as it comes.
Result<void> sweepFile(const SweepOptions& options, const QStringList& machines, Sweep& sweep) {
  const Result<CompileRequest> source = makeRequest(options.source);
  KERNELPAD_TRY(source);
  const Result<QList<StoredWinner>> stored = readBaselines(options, *source);
  KERNELPAD_TRY(stored);
  SweepJob client;
  SweepDevices found(machines, options.devices.join(','));
  const Result<QList<DeviceInfo>> devices = found.awaitFirst();
  KERNELPAD_TRY(devices);
  if (!stored->isEmpty() && devices->first().simulated)
    return judgeAgainstStored({.device = devices->first()}, options.againstPath);
  found.onLate = [&client](const DeviceInfo& device) { client.addDevice(device); };
  sweep = awaitSweep(
      client,
      {*source, *devices, options.settings, options.over, options.variants, options.counters,
       options.sizes.join(',').remove(' ').split(',', Qt::SkipEmptyParts), budgetOf(options)});
  sweep.losses = found.leftOut() + sweep.losses;
  if (stored->isEmpty() || sweep.problem || sweep.best() == nullptr) return {};
  return compareWinners(sweep, options.settings, *stored, options.againstPath);
}

void printPoints(const Sweep& sweep) {
  QList<QStringList> table{{"Variant", "Verdict"}};
  for (const SweepAxis& axis : sweep.space.axes) table.first().append(axis.name);
  table.first() << "Median" << "Rate" << "Registers" << phrases::countHeadings();
  for (const Counter id : phrases::kLeadingCounters) table.first() << infoOf(id).name;
  QStringList failures;
  for (const SweepPoint& point : sweep.pointsInOrder()) {
    const VariantResult& result = point.result;
    QStringList& row = table.emplace_back(QStringList{
        sweep.variants.size() > 1 ? result.name : QString(),
        point.error.isEmpty() ? phrases::verdictWithWarnings(result) : phrases::verdict(point)});
    row << sweep.space.valuesAt(point.combination)
        << (result.timing ? units::duration(result.timing->median()) : QString())
        << phrases::rates(result) << (point.registers ? units::count(*point.registers) : QString());
    row << phrases::countCells(result.totals(), [&](Counter id) { return sweep.counted(id); });
    for (const Counter id : phrases::kLeadingCounters) {
      const std::optional<double> figure = point.counters()[id];
      row << (figure ? phrases::counter(id, *figure) : QString());
    }
    if (const QString trouble = phrases::trouble(point); !trouble.isEmpty())
      failures.append(phrases::point(sweep, point) + ": " + trouble);
  }
  printLine(
      toned(sweep.devices.size() > 1 ? sweep.device.name : sweep.device.title(), Tone::Strong));
  printTable(table, 2);
  printLine('\n' + (failures << phrases::progress(sweep)).join('\n'));
}

}  // namespace

Result<int> sweepCommand(const SweepOptions& options, const CommonOptions& common) {
  Sweep sweep{.stage = Sweep::Stage::Finished};
  const Result<void> swept = sweepFile(options, common.machines, sweep);
  showProgress({});
  // A slowdown takes nothing from the winners.
  const QStringList conclusions =
      sweep.problem || sweep.points.isEmpty() ? QStringList() : phrases::conclusions(sweep);
  if (!swept) sweep.problem = swept.error();
  if (!options.csvPath.isEmpty() && !sweep.points.isEmpty()) {
    if (const Result<void> written =
            writeFile(options.csvPath, csvOf(sweep).toUtf8(), Blocking::Allowed);
        !written)
      sweep.problem = written.error();
  }
  if (common.asJson) {
    printJson(json::sweep(sweep));
  } else {
    if (!sweep.points.isEmpty()) printPoints(sweep);
    for (const QString& loss : std::as_const(sweep.losses)) printLine("kpad: " + loss, stderr);
    for (const QString& line : conclusions) printLine(toned(line, Tone::Strong));
    if (sweep.problem) printProblem(*sweep.problem);
  }
  return sweep.ok() ? 0 : static_cast<int>(sweep.cause());
}

}  // namespace kernelpad::cli
