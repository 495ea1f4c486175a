#include "app/kpad/commands.h"
#include "app/kpad/terminal.h"
#include "core/base/units.h"
#include "core/hardware/device_choice.h"
#include "core/hardware/toolchain.h"
#include "core/jobs/await.h"
#include "core/report/architecture_text.h"
#include "core/report/hardware_json.h"

namespace kernelpad::cli {
namespace {

Result<int> calculate(const OccupancyOptions& options, const CommonOptions& common) {
  const Result<Target> target = parseTarget(options.source.target);
  KERNELPAD_TRY(target);
  DeviceClient devices;
  const Result<DriverSurvey> survey = surveyDevices(devices, common.machine());
  KERNELPAD_TRY(survey);
  const QList<DeviceInfo>& gpus = survey->gpus;
  const auto gpu = std::ranges::find(gpus, target->capability, &DeviceInfo::capability);
  const Architecture architecture =
      gpu != gpus.end() ? architectureOf(*gpu) : architectureFor(target->capability);
  const Result<Occupancy> occupancy = occupancyOn(architecture, options.needs);
  KERNELPAD_TRY(occupancy);
  if (common.asJson) {
    printJson(json::occupancy(architecture, options.needs, *occupancy));
    return 0;
  }
  printLine(toned(units::percent(occupancy->share), Tone::Strong) + " on " +
            phrases::architectureTitle(architecture) + ", with " + phrases::needs(options.needs));
  printLine(phrases::occupancy(*occupancy, architecture, options.needs));
  if (const auto best = bestBlockSize(architecture, options.needs))
    printLine(phrases::advice(architecture, options.needs, best));
  return 0;
}

void printLaunches(const QList<LaunchOccupancy>& launches) {
  QList<QStringList> table{{"Kernel", "Variant", "Target", "Limited by", "Threads", "Registers",
                            "Spills", "Blocks per SM", "Occupancy", "Suggested threads"}};
  const auto known = [](const std::optional<qint64>& value) {
    return value ? units::count(*value) : "–";
  };
  for (const LaunchOccupancy& entry : launches) {
    const std::optional<Occupancy>& occupancy = entry.occupancy;
    table.append(
        {entry.kernel.name,
         entry.launch && entry.launch->variant != "default" ? entry.launch->variant : "",
         entry.target, occupancy ? phrases::limits(*occupancy) : entry.whyUnknown,
         units::count(entry.needs.threads) + (entry.launch ? "" : " (assumed)"),
         known(entry.registers()),
         entry.kernel.resources ? units::bytes(entry.kernel.resources->spillStoreBytes) : "–",
         occupancy ? units::count(occupancy->blocksPerSm) : "–",
         occupancy ? phrases::share(*occupancy) : "–", known(entry.suggestedThreads)});
  }
  if (launches.isEmpty()) {
    printLine("The file has no kernel.");
  } else {
    printTable(table, 4);
  }
}

QList<LaunchOccupancy> onEveryTarget(const QList<LaunchOccupancy>& launches,
                                     CompileClient& compiler, CompileRequest request) {
  QList<LaunchOccupancy> all;
  request.goal = CompileGoal::Kernels;
  for (const QString& target :
       plainTargets(targetNames(awaitSurvey(compiler).value_or(CompilerSurvey()).compilers))) {
    showProgress("Compiling for " + target);
    request.target = target;
    const Compilation other = awaitCompile(compiler, request);
    for (const LaunchOccupancy& launch : launches) all.append(onTarget(launch, other, target));
  }
  showProgress({});
  std::ranges::stable_sort(all, {}, [](const LaunchOccupancy& entry) { return entry.kernel.name; });
  return all;
}

Result<int> examineFile(const OccupancyOptions& options, const CommonOptions& common) {
  Result<CompileRequest> request = makeRequest(options.source);
  KERNELPAD_TRY(request);
  DeviceClient devices;
  const Result<DeviceInfo> device =
      chooseDevice(awaitSurvey(devices, common.machine()), options.device);
  KERNELPAD_TRY(device);
  request->device = *device;
  CompileClient compiler;
  Compilation compilation = awaitCompile(compiler, *request);
  restorePath(compilation, options.source);
  if (compilation.problem) return tl::unexpected(*compilation.problem);
  if (!compilation.ok()) return printCompilation(compilation, common.asJson);
  QList<LaunchOccupancy> launches = occupanciesOf(compilation, *device);
  if (options.everyTarget) launches = onEveryTarget(launches, compiler, *request);
  for (LaunchOccupancy& launch : launches) {
    if (!launch.question) continue;
    const Result<DriverOccupancy> answer = awaitOccupancy(devices, *device, *launch.question);
    KERNELPAD_TRY(answer);
    launch.take(*answer);
  }
  if (common.asJson) {
    printJson(json::occupancies(launches));
  } else {
    printLaunches(launches);
  }
  return 0;
}

}  // namespace

Result<int> occupancyCommand(const OccupancyOptions& options, const CommonOptions& common) {
  return options.source.path.isEmpty() ? calculate(options, common) : examineFile(options, common);
}

}  // namespace kernelpad::cli
