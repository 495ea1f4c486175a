#include <csignal>

#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/report/exports.h"
#include "core/report/json.h"
#include "core/report/phrases.h"
#include "core/report/sweep_text.h"
#include "core/worker/await.h"
#include "core/worker/sweep_client.h"

namespace kernelpad::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

/// Ctrl+C stops it, and keeps what was measured.
Sweep awaitSweep(const SweepRequest& request) {
  SweepClient client;
  QTimer watch;
  watch.callOnTimeout([&] {
    if (interrupted != 0) client.stop();
  });
  watch.start(50);
  const auto before = std::signal(SIGINT, [](int /*signal*/) { interrupted = 1; });
  auto sweep = await<Sweep>([&](const auto& done) {
    client.start(request, [done](const Sweep& soFar) {
      soFar.busy() ? showProgress(phrases::progress(soFar)) : done(soFar);
    });
  });
  std::signal(SIGINT, before);
  showProgress({});
  return sweep;
}

Result<Sweep> sweepFile(const SweepOptions& options) {
  KERNELPAD_TRY(checkOutputPaths(options.source, {options.csvPath}));
  Result<CompileRequest> source = makeRequest(options.source);
  KERNELPAD_TRY(source);
  DeviceClient devices;
  const Result<DeviceInfo> device = findDevice(devices, options.device);
  KERNELPAD_TRY(device);
  devices.stop();
  source->device = *device;
  return awaitSweep({*source, options.settings, options.over, options.variants});
}

void printPoints(const Sweep& sweep) {
  QList<QStringList> table{{"Variant", "Verdict"}};
  for (const SweepAxis& axis : sweep.space.axes) table.first().append(axis.name);
  table.first() << "Median" << "Rate" << "Registers" << "Sectors" << "Bank conflicts"
                << "Divergent";
  QStringList failures;
  for (const SweepPoint& point : sweep.pointsInOrder()) {
    const VariantResult& result = point.result;
    QStringList& row = table.emplace_back(
        QStringList{sweep.variants.size() > 1 ? result.name : QString(), phrases::verdict(point)});
    row << sweep.space.valuesAt(point.combination)
        << (result.timing ? units::duration(result.timing->median()) : QString())
        << phrases::rates(result) << (point.registers ? units::count(*point.registers) : QString());
    if (result.profile) {
      const Counts& total = result.profile->total;
      row << units::count(total.globalSectors()) << units::count(total.bankConflicts)
          << units::count(total.divergentBranches);
    }
    row.resize(table.first().size());
    if (point.failed())
      failures.append(phrases::point(sweep, point) + ": " + phrases::failure(point));
  }
  printLine(toned(sweep.device.name, Tone::Strong));
  printTable(table, 2);
  printLine('\n' + (failures << phrases::progress(sweep)).join('\n'));
}

}  // namespace

int sweepCommand(const SweepOptions& options, bool asJson) {
  const Result<Sweep> swept = sweepFile(options);
  Sweep sweep = swept ? *swept : Sweep{.stage = Sweep::Stage::Finished, .problem = swept.error()};
  if (!options.csvPath.isEmpty() && !sweep.points.isEmpty()) {
    if (const Result<void> written = writeFile(options.csvPath, csvOf(sweep).toUtf8()); !written)
      sweep.problem = written.error();
  }
  if (asJson) {
    printJson(json::sweep(sweep));
  } else {
    if (!sweep.points.isEmpty()) printPoints(sweep);
    sweep.problem ? printProblem(*sweep.problem)
                  : printLine(toned(phrases::conclusion(sweep), Tone::Strong));
  }
  if (sweep.ok()) return 0;
  return static_cast<int>(sweep.problem ? sweep.problem->cause : Problem::Cause::UserCode);
}

}  // namespace kernelpad::cli
