#include "core/report/hardware_json.h"

#include <QDateTime>

#include "core/base/json_values.h"
#include "core/report/reading_text.h"
#include "core/storage/ceilings_store.h"

namespace kernelpad::json {
namespace {

QJsonObject cardObject(const Card& card) {
  QJsonObject object = card.cuda ? deviceObject(*card.cuda)
                                 : QJsonObject{{"id", QJsonValue()},
                                               {"name", card.name()},
                                               {"machine", orNull(card.nvml->gpu.machine)},
                                               {"simulated", false},
                                               {"uuid", orNull(card.nvml->gpu.uuid)}};
  object["visible_to_cuda"] = card.cuda.has_value();
  object["nvml_index"] = card.nvml ? card.nvml->gpu.index : QJsonValue();
  object["architecture"] = orNull(card.architectureName());
  object["peaks"] = ceilingsObject(card.peaks());
  const std::optional<Ceilings> measured = card.measured();
  object["measured"] = orNull(measured, ceilingsObject);
  object["why_unmeasured"] = orNull(measured, [&](const Ceilings& ceilings) {
    QJsonObject reasons;
    for (const CeilingFigure& figure : ceilingFigures()) {
      if (!(ceilings.*figure.member)) reasons[figure.key] = card.whyUnmeasured(figure, ceilings);
    }
    return reasons;
  });
  object["properties"] = arrayOf(card.properties(), [](const Property& property) {
    return QJsonObject{{"key", property.key},     {"group", property.group},
                       {"label", property.label}, {"value", property.value},
                       {"text", property.text},   {"meaning", property.meaning}};
  });
  return object;
}

QJsonObject architectureObject(const Architecture& row) {
  const auto number = [](const QString& text) { return text.toInt(); };
  QJsonObject object{
      {"cc", capabilityText(row.capability)},
      {"known", row.known},
      {"architecture", orNull(row.name)},
      {"answered_by", orNull(row.answeredBy)},
      {"smem_carveouts_kib", row.known ? arrayOf(row.carveoutsKibibytes, number) : QJsonValue()},
      {"first_toolkit", orNull(row.firstToolkit)},
      {"last_toolkit", orNull(row.lastToolkit)},
      {"suffix_targets", row.known ? arrayOf(row.targetSuffixes) : QJsonValue()},
      {"features", orNull(row.features)},
      {"remarks", orNull(row.remarks)}};
  for (const ArchitectureFigure& figure : architectureFigures())
    object[figure.key] = orNull(row.*figure.member);
  return object;
}

QJsonObject occupancyObject(const std::optional<Occupancy>& occupancy) {
  const auto limits = [](const Occupancy& known) {
    static const QMap<Resource, QString> keys = {{Resource::Warps, "warps"},
                                                 {Resource::Registers, "registers"},
                                                 {Resource::SharedMemory, "shared_memory"},
                                                 {Resource::Blocks, "blocks"},
                                                 {Resource::Barriers, "barriers"}};
    const QJsonArray named =
        arrayOf(known.limitedBy, [](Resource resource) { return keys[resource]; });
    return named.isEmpty() ? QJsonValue() : named;
  };
  return {{"blocks_per_sm", orNull(occupancy, std::mem_fn(&Occupancy::blocksPerSm))},
          {"warps_per_sm", orNull(occupancy, std::mem_fn(&Occupancy::warpsPerSm))},
          {"occupancy", orNull(occupancy, std::mem_fn(&Occupancy::share))},
          {"limited_by", orNull(occupancy, limits)}};
}

QJsonObject launchObject(const LaunchOccupancy& launch) {
  QJsonObject object = occupancyObject(launch.occupancy);
  object["kernel"] = launch.kernel.name;
  object["variant"] = orNull(launch.launch, std::mem_fn(&LaunchInfo::variant));
  object["line"] = orNull(launch.launch, std::mem_fn(&LaunchInfo::line));
  object["target"] = launch.target;
  object["threads"] = launch.needs.threads;
  object["registers"] = orNull(launch.registers());
  object["spill_bytes"] =
      orNull(launch.kernel.resources, std::mem_fn(&KernelResources::spillStoreBytes));
  object["suggested_threads"] = orNull(launch.suggestedThreads);
  object["from_driver"] = launch.driver.has_value();
  object["why_unknown"] = orNull(launch.whyUnknown);
  return object;
}

QJsonObject processObject(const GpuProcess& process) {
  const ProcessFacts facts = process.facts.value_or(ProcessFacts());
  return {{"pid", process.pid},
          {"name", orNull(process.name)},
          {"compute", process.compute},
          {"graphics", process.graphics},
          {"memory_bytes", orNull(process.memoryBytes)},
          {"sm_percent", orNull(process.smPercent)},
          {"mig_instance", orNull(process.instance)},
          {"user", orNull(facts.user)},
          {"command", orNull(facts.commandLine)},
          {"cpu_percent", orNull(process.cpuPercent)},
          {"host_memory_bytes", orNull(process.hostMemoryBytes)},
          {"age_seconds", orNull(process.ageSeconds)},
          {"container", orNull(facts.container)},
          {"slurm_job", orNull(facts.slurmJob)}};
}

QJsonObject gpuObject(const GpuSample& gpu) {
  const auto instanceObject = [](const MigInstance& instance) {
    return QJsonObject{{"name", instance.name},
                       {"uuid", orNull(instance.uuid)},
                       {"memory_used_bytes", orNull(instance.usedBytes)},
                       {"memory_total_bytes", orNull(instance.totalBytes)}};
  };
  QJsonObject object{
      {"index", gpu.index},
      {"uuid", orNull(gpu.uuid)},
      {"name", gpu.name},
      {"shares_host_memory", gpu.sharesHostMemory},
      {"failure", orNull(gpu.failure)},
      {"xids", arrayOf(gpu.xids)},
      {"throttled_by", gpu.reading(Metric::ClockReasons).value
                           ? arrayOf(phrases::throttles(gpu.throttling()))
                           : QJsonValue()},
      {"processes", gpu.processes ? arrayOf(*gpu.processes, processObject) : QJsonValue()},
      {"mig_instances", gpu.instances ? arrayOf(*gpu.instances, instanceObject) : QJsonValue()}};
  QJsonObject missing;
  for (const MetricInfo& info : metrics()) {
    const Reading reading = gpu.reading(info.metric);
    object[info.key] = orNull(reading.value);
    if (!reading.value) missing[info.key] = keyOf(reading.absence);
  }
  if (!gpu.processes) missing["processes"] = keyOf(gpu.whyNoProcesses);
  object["missing"] = missing;
  return object;
}

}  // namespace

QJsonObject deviceObject(const DeviceInfo& device) {
  const auto extent = [](const Extent& size) { return QJsonArray{size.x, size.y, size.z}; };
  return {{"id", device.id},
          {"name", device.name},
          {"machine", orNull(device.machine)},
          {"simulated", device.simulated},
          {"uuid", orNull(device.uuid)},
          {"cc", capabilityText(device.capability)},
          {"driver_cuda_version", orNull(device.driverVersion, versionText)},
          {"memory_bytes", orNull(device.memoryBytes)},
          {"multiprocessors", orNull(device.multiprocessors)},
          {"l2_bytes", orNull(device.l2Bytes)},
          {"max_grid", extent(device.limits.grid)},
          {"max_block", extent(device.limits.block)},
          {"max_threads_per_block", device.limits.threadsPerBlock},
          {"max_shared_bytes_per_block", device.limits.sharedBytesPerBlock}};
}

QJsonObject devices(const QList<Card>& cards, const std::optional<Problem>& whyNoGpu) {
  return document(
      true, std::nullopt,
      {{"devices", arrayOf(cards, cardObject)}, {"why_no_gpu", orNull(whyNoGpu, problemObject)}});
}

QJsonObject architectures(const QList<Architecture>& rows) {
  return document(true, std::nullopt, {{"architectures", arrayOf(rows, architectureObject)}});
}

QJsonObject occupancy(const Architecture& architecture, const BlockNeeds& needs,
                      const Occupancy& occupancy) {
  QJsonObject object = occupancyObject(occupancy);
  object["cc"] = capabilityText(architecture.capability);
  object["suggested_threads"] = orNull(bestBlockSize(architecture, needs));
  return document(true, std::nullopt, object);
}

QJsonObject occupancies(const QList<LaunchOccupancy>& launches) {
  return document(true, std::nullopt, {{"launches", arrayOf(launches, launchObject)}});
}

QJsonObject sample(const MachineSample& sample) {
  return document(
      !sample.problem, sample.problem,
      {{"time", QDateTime::fromMSecsSinceEpoch(sample.time, Qt::UTC).toString(Qt::ISODateWithMs)},
       {"gpus", arrayOf(sample.gpus, gpuObject)}});
}

}  // namespace kernelpad::json
