#include <csignal>

#include "app/kpad/commands.h"
#include "app/kpad/sweep_devices.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/jobs/await.h"
#include "core/jobs/sweep_job.h"
#include "core/report/counter_text.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"

namespace kernelpad::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// Ctrl+C stops it, and keeps what was measured.
Sweep awaitSweep(SweepJob& client, const SweepRequest& request) {
  QTimer watch;
  watch.callOnTimeout([&] {
    if (interrupted != 0) client.stop();
  });
  watch.start(50);
  const auto before = std::signal(SIGINT, [](int /*signal*/) { interrupted = 1; });
  auto sweep = await<Sweep>([&](const auto& done) {
    client.start(request, [done](const Sweep& soFar) {
      if (soFar.busy()) {
        showProgress(phrases::progress(soFar));
      } else {
        done(soFar);
      }
    });
  });
  std::signal(SIGINT, before);
  // It reaches ssh too, whose end may be noticed first.
  if (interrupted != 0 && sweep.problem) {
    sweep.stage = Sweep::Stage::Stopped;
    sweep.problem.reset();
  }
  showProgress({});
  return sweep;
}

Result<Sweep> sweepFile(const SweepOptions& options, const QStringList& machines) {
  const Result<CompileRequest> source = makeRequest(options.source);
  KERNELPAD_TRY(source);
  KERNELPAD_TRY(checkOutputPaths(*source, {options.csvPath}));
  SweepJob client;
  SweepDevices found(machines, options.devices.join(','));
  const Result<QList<DeviceInfo>> devices = found.awaitFirst();
  KERNELPAD_TRY(devices);
  found.onLate = [&client](const DeviceInfo& device) { client.addDevice(device); };
  Sweep sweep = awaitSweep(client, {*source, *devices, options.settings, options.over,
                                    options.variants, options.counters});
  sweep.losses = found.leftOut() + sweep.losses;
  return sweep;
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
  const Result<Sweep> swept = sweepFile(options, common.machines);
  Sweep sweep = swept ? *swept : Sweep{.stage = Sweep::Stage::Finished, .problem = swept.error()};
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
    if (sweep.problem) {
      printProblem(*sweep.problem);
    } else {
      printLine(toned(phrases::conclusion(sweep), Tone::Strong));
    }
  }
  return sweep.ok() ? 0 : static_cast<int>(sweep.cause());
}

}  // namespace kernelpad::cli
