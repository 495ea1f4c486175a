#include "core/engine/cuda/counter_session.h"

#include <cupti_range_profiler.h>
#include <cupti_target.h>

#include <QScopeGuard>

namespace kernelpad::cuda {

Result<CounterSession> CounterSession::open(const Cupti& cupti, CUcontext context, int ordinal) {
  const ProfilingCalls call(cupti.file());
  KERNELPAD_TRY(call.start());
  CUpti_Device_GetChipName_Params chip{CUpti_Device_GetChipName_Params_STRUCT_SIZE, nullptr,
                                       static_cast<size_t>(ordinal)};
  KERNELPAD_TRY(call("cuptiDeviceGetChipName", &chip));
  return RangeMetrics::of(call, chip.pChipName).map([&](const RangeMetrics& metrics) {
    return CounterSession(cupti, context, ordinal, chip.pChipName, metrics);
  });
}

Result<QList<Counts>> CounterSession::totals(const Replay& replay, qsizetype kernels) const {
  const auto ranges = static_cast<size_t>(kernels);
  // CUPTI writes into it until it is disabled.
  QByteArray data;
  CUpti_RangeProfiler_Enable_Params enable{CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE, nullptr,
                                           context_};
  KERNELPAD_TRY(call_("cuptiRangeProfilerEnable", &enable));
  CUpti_RangeProfiler_Object* profiler = enable.pRangeProfilerObject;
  const auto release = qScopeGuard([&] {
    CUpti_RangeProfiler_Disable_Params disable{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE,
                                               nullptr, profiler};
    static_cast<void>(call_("cuptiRangeProfilerDisable", &disable));
  });

  std::vector<const char*> names = metrics_.names();
  CUpti_RangeProfiler_GetCounterDataSize_Params size{
      CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
      nullptr,
      profiler,
      names.data(),
      names.size(),
      ranges,
      static_cast<uint32_t>(ranges)};
  KERNELPAD_TRY(call_("cuptiRangeProfilerGetCounterDataSize", &size));
  data.fill(0, static_cast<qsizetype>(size.counterDataSize));
  auto* image = reinterpret_cast<uint8_t*>(data.data());
  CUpti_RangeProfiler_CounterDataImage_Initialize_Params clear{
      CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE, nullptr, profiler,
      size.counterDataSize, image};
  KERNELPAD_TRY(call_("cuptiRangeProfilerCounterDataImageInitialize", &clear));

  // CUPTI's own replay would leave no place to empty L2, and pushed ranges add time of their own.
  CUpti_RangeProfiler_SetConfig_Params configuration{
      .structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
      .pRangeProfilerObject = profiler,
      .configSize = static_cast<size_t>(metrics_.configuration().size()),
      .pConfig = reinterpret_cast<const uint8_t*>(metrics_.configuration().constData()),
      .counterDataImageSize = size.counterDataSize,
      .pCounterDataImage = image,
      .range = CUPTI_AutoRange,
      .replayMode = CUPTI_UserReplay,
      .maxRangesPerPass = ranges,
      .numNestingLevels = 1,
      .minNestingLevel = 1,
      .targetNestingLevel = 1};
  KERNELPAD_TRY(call_("cuptiRangeProfilerSetConfig", &configuration));

  CUpti_RangeProfiler_Stop_Params stop{CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr,
                                       profiler};
  for (qint64 pass = 0; stop.isAllPassSubmitted == 0; ++pass) {
    if (pass > 2 * passes()) return tl::unexpected(emptyCollection());
    KERNELPAD_TRY(replay.prepare());
    CUpti_RangeProfiler_Start_Params start{CUpti_RangeProfiler_Start_Params_STRUCT_SIZE, nullptr,
                                           profiler};
    KERNELPAD_TRY(call_("cuptiRangeProfilerStart", &start));
    const Result<void> launched = replay.launch();
    const Result<void> stopped = call_("cuptiRangeProfilerStop", &stop);
    KERNELPAD_TRY(launched ? stopped : launched);
  }

  CUpti_RangeProfiler_DecodeData_Params decode{CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE,
                                               nullptr, profiler};
  KERNELPAD_TRY(call_("cuptiRangeProfilerDecodeData", &decode));
  CUpti_RangeProfiler_GetCounterDataInfo_Params found{
      CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE, nullptr, image,
      size.counterDataSize};
  KERNELPAD_TRY(call_("cuptiRangeProfilerGetCounterDataInfo", &found));
  if (found.numTotalRanges != ranges) return tl::unexpected(emptyCollection());
  QList<Counts> launches;
  for (size_t launch = 0; launch < ranges; ++launch) {
    const Result<Counts> counts = metrics_.evaluate(data, launch);
    KERNELPAD_TRY(counts);
    // Every kernel takes some time, and runs some instruction.
    if (counts->count(Counter::Cycles) == 0 || counts->count(Counter::Instructions) == 0)
      return tl::unexpected(emptyCollection());
    launches.append(*counts);
  }
  return launches;
}

}  // namespace kernelpad::cuda
