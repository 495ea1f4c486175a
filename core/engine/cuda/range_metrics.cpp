#include "core/engine/cuda/range_metrics.h"

#include <cupti_profiler_host.h>

#include <QSet>

#include <cmath>

namespace kernelpad::cuda {
namespace {

struct RangeMetric {
  Counter id;
  const char* name;
  /// For the chips that lack the first.
  const char* otherName = nullptr;
};

#define OF_PEAK ".avg.pct_of_peak_sustained_elapsed"

constexpr RangeMetric kRangeMetrics[] = {
    {Counter::Cycles, "sm__cycles_elapsed.max"},
    {Counter::ActiveCycles, "sm__cycles_active.avg"},
    {Counter::BusiestSmCycles, "sm__cycles_active.max"},
    {Counter::Instructions, "smsp__inst_executed.sum"},
    {Counter::AchievedOccupancy, "sm__warps_active.avg.pct_of_peak_sustained_active"},
    {Counter::SmThroughput, "sm__throughput" OF_PEAK},
    {Counter::IssueThroughput, "sm__issue_active" OF_PEAK},
    {Counter::Fp32Throughput, "sm__pipe_fma_cycles_active" OF_PEAK},
    {Counter::IntegerThroughput, "sm__pipe_alu_cycles_active" OF_PEAK},
    {Counter::Fp64Throughput, "sm__pipe_fp64_cycles_active" OF_PEAK},
    {Counter::SpecialThroughput, "sm__inst_executed_pipe_xu" OF_PEAK},
    {Counter::TensorThroughput, "sm__pipe_tensor_cycles_active" OF_PEAK},
    {Counter::SharedThroughput, "l1tex__data_pipe_lsu_wavefronts_mem_shared" OF_PEAK},
    {Counter::L1Throughput, "l1tex__throughput" OF_PEAK},
    {Counter::L2Throughput, "lts__throughput" OF_PEAK},
    {Counter::AtomicThroughput,
     "lts__d_atomic_input_cycles_active.max.pct_of_peak_sustained_elapsed"},
    {Counter::DramThroughput, "gpu__dram_throughput" OF_PEAK},
    {Counter::L1Sectors, "l1tex__t_sectors.sum"},
    {Counter::L1HitRate, "l1tex__t_sector_hit_rate.pct"},
    {Counter::L2Sectors, "lts__t_sectors.sum"},
    {Counter::L2HitRate, "lts__t_sector_hit_rate.pct"},
    {Counter::L2ReadBytes, "l1tex__m_xbar2l1tex_read_bytes.sum"},
    {Counter::L2WriteBytes, "l1tex__m_l1tex2xbar_write_bytes.sum"},
    {Counter::DramReadBytes, "dram__bytes_read.sum", "dram__bytes_op_read.sum"},
    {Counter::DramWriteBytes, "dram__bytes_write.sum", "dram__bytes_op_write.sum"},
};

#undef OF_PEAK

}  // namespace

Result<RangeMetrics> RangeMetrics::of(const ProfilingCalls& call, const QByteArray& chip) {
  CUpti_Profiler_Host_Initialize_Params host{CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE};
  host.profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER;
  host.pChipName = chip.constData();
  KERNELPAD_TRY(call("cuptiProfilerHostInitialize", &host));
  RangeMetrics metrics(call);
  metrics.host_.reset(host.pHostObject, [call](CUpti_Profiler_Host_Object* object) {
    CUpti_Profiler_Host_Deinitialize_Params end{CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE,
                                                nullptr, object};
    static_cast<void>(call("cuptiProfilerHostDeinitialize", &end));
  });
  KERNELPAD_TRY(metrics.chooseNames());
  KERNELPAD_TRY(metrics.configure());
  return metrics;
}

/// One unknown name would spoil the host object, so only those that it lists are given to it.
Result<void> RangeMetrics::chooseNames() {
  QSet<QByteArrayView> known;
  for (const CUpti_MetricType type :
       {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_RATIO, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    CUpti_Profiler_Host_GetBaseMetrics_Params list{
        CUpti_Profiler_Host_GetBaseMetrics_Params_STRUCT_SIZE, nullptr, host_.get(), type};
    KERNELPAD_TRY(call_("cuptiProfilerHostGetBaseMetrics", &list));
    for (size_t at = 0; at < list.numMetrics; ++at) known.insert(list.ppMetricNames[at]);
  }
  const auto isKnown = [&](const char* name) {
    return name != nullptr && known.contains(QByteArray(name).split('.').first());
  };
  for (const auto& [id, name, otherName] : kRangeMetrics) {
    if (isKnown(name) || isKnown(otherName)) {
      ids_.append(id);
      names_.push_back(isKnown(name) ? name : otherName);
    } else {
      missing_.append(id);
    }
  }
  return {};
}

Result<void> RangeMetrics::configure() {
  // Only metrics that are added in one call share their passes.
  CUpti_Profiler_Host_ConfigAddMetrics_Params added{
      CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE, nullptr, host_.get(), names_.data(),
      names_.size()};
  KERNELPAD_TRY(call_("cuptiProfilerHostConfigAddMetrics", &added));
  CUpti_Profiler_Host_GetConfigImageSize_Params size{
      CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, nullptr, host_.get()};
  KERNELPAD_TRY(call_("cuptiProfilerHostGetConfigImageSize", &size));
  configuration_ = QByteArray(static_cast<qsizetype>(size.configImageSize), 0);
  auto* bytes = reinterpret_cast<uint8_t*>(configuration_.data());
  CUpti_Profiler_Host_GetConfigImage_Params image{
      CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE, nullptr, host_.get(),
      size.configImageSize, bytes};
  KERNELPAD_TRY(call_("cuptiProfilerHostGetConfigImage", &image));
  CUpti_Profiler_Host_GetNumOfPasses_Params passes{
      CUpti_Profiler_Host_GetNumOfPasses_Params_STRUCT_SIZE, nullptr, size.configImageSize, bytes};
  KERNELPAD_TRY(call_("cuptiProfilerHostGetNumOfPasses", &passes));
  passes_ = static_cast<qint64>(passes.numOfPasses);
  return {};
}

Result<Counts> RangeMetrics::evaluate(const QByteArray& counterData, size_t launch) const {
  std::vector<const char*> names = names_;
  std::vector<double> values(names.size(), NAN);
  CUpti_Profiler_Host_EvaluateToGpuValues_Params evaluation{
      CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
      nullptr,
      host_.get(),
      reinterpret_cast<const uint8_t*>(counterData.constData()),
      static_cast<size_t>(counterData.size()),
      launch,
      names.data(),
      names.size(),
      values.data()};
  KERNELPAD_TRY(call_("cuptiProfilerHostEvaluateToGpuValues", &evaluation));
  Counts counts;
  for (qsizetype at = 0; at < ids_.size(); ++at) {
    const double value = values[at];
    if (!std::isfinite(value) || value < 0) continue;
    // The parts of a ratio come from different passes, so it can pass 100.
    counts[ids_[at]] = infoOf(ids_[at]).weight ? std::min(value, 100.0) : std::round(value);
  }
  for (const Counter rate : {Counter::L1HitRate, Counter::L2HitRate}) {
    if (counts[infoOf(rate).weight.value_or(rate)] == 0) counts[rate].reset();
  }
  return counts;
}

}  // namespace kernelpad::cuda
