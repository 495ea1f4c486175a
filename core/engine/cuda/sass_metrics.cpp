#include <cupti_sass_metrics.h>

#include <QScopeGuard>

#include <span>

#include "core/engine/cuda/counter_session.h"
#include "core/engine/cuda/instruction_table.h"

namespace kernelpad::cuda {
namespace {

struct SassMetric {
  const char* name;
  Counter id;
  /// If set, this metric is the fewest that the one before it could be, and `id` is the excess.
  bool ideal = false;
};

constexpr SassMetric kSassMetrics[] = {
    {"smsp__sass_inst_executed", Counter::Instructions},
    {"smsp__sass_thread_inst_executed", Counter::ActiveLanes},
    {"smsp__sass_sectors_mem_global", Counter::GlobalSectors},
    {"smsp__sass_sectors_mem_global_ideal", Counter::ExcessSectors, true},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", Counter::SharedWavefronts},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", Counter::BankConflicts, true},
    {"smsp__sass_l1tex_tags_mem_global", Counter::GlobalLines},
    {"smsp__sass_sectors_mem_local", Counter::LocalSectors},
    {"smsp__sass_branch_targets_threads_divergent", Counter::DivergentBranches},
};

using SassValues = std::array<double, std::size(kSassMetrics)>;

InstructionTable tableOf(const std::map<std::pair<QByteArray, qint64>, SassValues>& instructions) {
  InstructionTable table;
  for (const auto& [place, values] : instructions) {
    for (size_t at = 0; at < values.size(); ++at) {
      const SassMetric& metric = kSassMetrics[at];
      table.add(metric.id, place.first, place.second,
                metric.ideal ? values[at - 1] - values[at] : values[at]);
    }
  }
  return table;
}

}  // namespace

Result<QHash<quint64, size_t>> sassMetricsOf(const ProfilingCalls& call, const QByteArray& chip) {
  QHash<quint64, size_t> places;
  for (size_t at = 0; at < std::size(kSassMetrics); ++at) {
    CUpti_SassMetrics_GetProperties_Params properties{
        CUpti_SassMetrics_GetProperties_Params_STRUCT_SIZE, nullptr, chip.constData(),
        kSassMetrics[at].name};
    KERNELPAD_TRY(call("cuptiSassMetricsGetProperties", &properties));
    places.insert(properties.metric.metricId, at);
  }
  return places;
}

/// A process can configure them only once, and must never undo that.
Result<void> CounterSession::configureInstructions() {
  if (!sassMetrics_.isEmpty()) return {};
  // Used before activity has ever been traced, they would end timing by CUPTI for good.
  if (cupti_.start()) cupti_.stop();
  const auto places = sassMetricsOf(call_, chip_);
  KERNELPAD_TRY(places);
  std::vector<CUpti_SassMetrics_Config> wanted;
  for (const quint64 id : places->keys())
    wanted.push_back({id, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
  CUpti_SassMetricsSetConfig_Params configuration{CUpti_SassMetricsSetConfig_Params_STRUCT_SIZE,
                                                  nullptr, wanted.size(), wanted.data(),
                                                  static_cast<uint32_t>(ordinal_)};
  KERNELPAD_TRY(call_("cuptiSassMetricsSetConfig", &configuration));
  sassMetrics_ = *places;
  return {};
}

Result<QList<InstructionReadings>> CounterSession::instructions(const Replay& replay) {
  KERNELPAD_TRY(configureInstructions());
  KERNELPAD_TRY(replay.prepare());
  // Lazy patching leaves alone the kernels that are not launched.
  CUpti_SassMetricsEnable_Params enable{CUpti_SassMetricsEnable_Params_STRUCT_SIZE, nullptr,
                                        context_, 1};
  KERNELPAD_TRY(call_("cuptiSassMetricsEnable", &enable));
  const auto release = qScopeGuard([&] {
    CUpti_SassMetricsDisable_Params disable{CUpti_SassMetricsDisable_Params_STRUCT_SIZE, nullptr,
                                            context_};
    static_cast<void>(call_("cuptiSassMetricsDisable", &disable));
  });
  KERNELPAD_TRY(replay.launch());

  CUpti_SassMetricsGetDataProperties_Params size{
      CUpti_SassMetricsGetDataProperties_Params_STRUCT_SIZE, nullptr, context_};
  KERNELPAD_TRY(call_("cuptiSassMetricsGetDataProperties", &size));
  const size_t each = size.numOfInstances;
  std::vector<CUpti_SassMetrics_Data> records(size.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * each);
  if (values.empty()) return tl::unexpected(emptyCollection());
  for (size_t at = 0; at < records.size(); ++at)
    records[at] = {.structSize = sizeof(CUpti_SassMetrics_Data),
                   .pInstanceValues = &values[at * each]};
  CUpti_SassMetricsFlushData_Params flush{CUpti_SassMetricsFlushData_Params_STRUCT_SIZE,
                                          nullptr,
                                          context_,
                                          records.size(),
                                          each,
                                          records.data()};
  KERNELPAD_TRY(call_("cuptiSassMetricsFlushData", &flush));

  std::map<std::pair<QByteArray, qint64>, SassValues> instructions;
  for (const CUpti_SassMetrics_Data& record : records) {
    for (const auto& [id, value] : std::span(record.pInstanceValues, each)) {
      if (value > 0 && sassMetrics_.contains(id))
        instructions[{record.functionName, record.pcOffset}][sassMetrics_[id]] +=
            static_cast<double>(value);
    }
  }
  const InstructionTable table = tableOf(instructions);
  if (!table.has(Counter::Instructions)) return tl::unexpected(emptyCollection());
  return table.readings();
}

}  // namespace kernelpad::cuda
