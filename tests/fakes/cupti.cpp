// A stand-in for libcupti.so.13, which sees one kernel named "k".
// FAKE_CUPTI=FUNCTION makes that function return FAKE_CUPTI_CODE. With FAKE_CUPTI=silence every
// collection succeeds and is empty, and with FAKE_CUPTI=zeros the range profiler's values are 0.
// Like the real one, it refuses a second collection while one is enabled.

#include <cupti_pcsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_sass_metrics.h>
#include <cupti_target.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <string_view>

#include "tests/fakes/stand_in.h"

namespace {

bool isScenario(const char* name) {
  const char* scenario = std::getenv("FAKE_CUPTI");
  return scenario != nullptr && std::strcmp(scenario, name) == 0;
}

int outcomeOf(const char* function) {
  return isScenario(function) ? setting("FAKE_CUPTI_CODE", 999) : 0;
}

}  // namespace

#define ONLY_ANSWERS(symbol) \
  EXPORTED(symbol, answering_##symbol) { return outcomeOf(#symbol); }

ONLY_ANSWERS(cuptiActivityRegisterCallbacks)
ONLY_ANSWERS(cuptiActivityEnable)
ONLY_ANSWERS(cuptiActivityDisable)
ONLY_ANSWERS(cuptiActivityFlushAll)
ONLY_ANSWERS(cuptiActivityGetNextRecord)

#ifdef WITH_PROFILERS
namespace {

constexpr size_t kPasses = 3;

struct Profilers {
  int enabled = 0;
  size_t passes = 0;
  size_t ranges = 0;
  bool samplesUnread = false;
};

Profilers& profilers() {
  static Profilers state;
  return state;
}

int enableProfiler(const char* function) {
  if (profilers().enabled > 0) return CUPTI_ERROR_HARDWARE_BUSY;
  const int code = outcomeOf(function);
  if (code == CUPTI_SUCCESS) ++profilers().enabled;
  return code;
}

}  // namespace

EXPORTED(fakeCuptiEnabled, enabledProfilers) { return profilers().enabled; }

#define ENABLES(symbol) \
  EXPORTED(symbol, enabling_##symbol) { return enableProfiler(#symbol); }
#define DISABLES(symbol) \
  EXPORTED(symbol, disabling_##symbol) { return --profilers().enabled; }

ENABLES(cuptiRangeProfilerEnable)
ENABLES(cuptiSassMetricsEnable)
ENABLES(cuptiPCSamplingEnable)
DISABLES(cuptiRangeProfilerDisable)
DISABLES(cuptiSassMetricsDisable)
DISABLES(cuptiPCSamplingDisable)
ONLY_ANSWERS(cuptiProfilerInitialize)
ONLY_ANSWERS(cuptiProfilerHostInitialize)
ONLY_ANSWERS(cuptiProfilerHostDeinitialize)
ONLY_ANSWERS(cuptiProfilerHostConfigAddMetrics)
ONLY_ANSWERS(cuptiProfilerHostGetConfigImageSize)
ONLY_ANSWERS(cuptiProfilerHostGetConfigImage)
ONLY_ANSWERS(cuptiRangeProfilerGetCounterDataSize)
ONLY_ANSWERS(cuptiRangeProfilerCounterDataImageInitialize)
ONLY_ANSWERS(cuptiRangeProfilerStart)
ONLY_ANSWERS(cuptiRangeProfilerDecodeData)
ONLY_ANSWERS(cuptiSassMetricsSetConfig)
ONLY_ANSWERS(cuptiPCSamplingSetConfigurationAttribute)
ONLY_ANSWERS(cuptiPCSamplingStart)

EXPORTED(cuptiDeviceGetChipName, fakeChip, CUpti_Device_GetChipName_Params* wanted) {
  wanted->pChipName = "Stand-in";
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiProfilerHostGetBaseMetrics, fakeMetrics,
         CUpti_Profiler_Host_GetBaseMetrics_Params* wanted) {
  static const char* names[] = {"sm__cycles_elapsed", "smsp__inst_executed", "lts__t_sectors",
                                "lts__t_sector_hit_rate", "dram__bytes_op_read"};
  wanted->ppMetricNames = names;
  wanted->numMetrics = std::size(names);
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiProfilerHostGetNumOfPasses, fakePasses,
         CUpti_Profiler_Host_GetNumOfPasses_Params* wanted) {
  wanted->numOfPasses = kPasses;
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiRangeProfilerSetConfig, fakeRanges, CUpti_RangeProfiler_SetConfig_Params* wanted) {
  profilers().passes = 0;
  profilers().ranges = wanted->maxRangesPerPass;
  return outcomeOf("cuptiRangeProfilerSetConfig");
}

EXPORTED(cuptiRangeProfilerStop, fakeStop, CUpti_RangeProfiler_Stop_Params* wanted) {
  wanted->isAllPassSubmitted = ++profilers().passes == kPasses ? 1 : 0;
  return outcomeOf("cuptiRangeProfilerStop");
}

EXPORTED(cuptiRangeProfilerGetCounterDataInfo, fakeRangeCount,
         CUpti_RangeProfiler_GetCounterDataInfo_Params* wanted) {
  wanted->numTotalRanges = isScenario("silence") ? 0 : profilers().ranges;
  return CUPTI_SUCCESS;
}

// Every value is 104, which a hit rate can come to.
EXPORTED(cuptiProfilerHostEvaluateToGpuValues, fakeValues,
         CUpti_Profiler_Host_EvaluateToGpuValues_Params* wanted) {
  std::fill_n(wanted->pMetricValues, wanted->numMetrics, isScenario("zeros") ? 0 : 104);
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiSassMetricsGetProperties, fakeSassMetric,
         CUpti_SassMetrics_GetProperties_Params* wanted) {
  wanted->metric.metricId = std::hash<std::string_view>()(wanted->pMetricName);
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiSassMetricsGetDataProperties, fakeSassSize,
         CUpti_SassMetricsGetDataProperties_Params* wanted) {
  wanted->numOfPatchedInstructionRecords = isScenario("silence") ? 0 : 3;
  wanted->numOfInstances = 1;
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiSassMetricsFlushData, fakeSassData, CUpti_SassMetricsFlushData_Params* wanted) {
  CUpti_SassMetrics_Data* record = wanted->pMetricsData;
  for (const auto& [name, value] : {std::pair{"smsp__sass_inst_executed", 2U},
                                    {"smsp__sass_sectors_mem_global", 64U},
                                    {"smsp__sass_sectors_mem_global_ideal", 8U}}) {
    record->functionName = "k";
    record->pcOffset = 16;
    *record++->pInstanceValues = {std::hash<std::string_view>()(name), value};
  }
  return outcomeOf("cuptiSassMetricsFlushData");
}

EXPORTED(cuptiPCSamplingGetNumStallReasons, fakeReasonCount,
         CUpti_PCSamplingGetNumStallReasonsParams* wanted) {
  *wanted->numStallReasons = 3;
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiPCSamplingGetStallReasons, fakeReasons,
         CUpti_PCSamplingGetStallReasonsParams* wanted) {
  uint32_t at = 0;
  for (const char* name : {"smsp__pcsamp_sample_count", "smsp__pcsamp_warps_issue_stalled_barrier",
                           "smsp__pcsamp_warps_issue_stalled_barrier_not_issued"}) {
    std::strncpy(wanted->stallReasons[at], name, CUPTI_STALL_REASON_STRING_SIZE - 1);
    wanted->stallReasonIndex[at] = 10 + at;
    ++at;
  }
  return CUPTI_SUCCESS;
}

EXPORTED(cuptiPCSamplingStop, fakeSamplingStop) {
  profilers().samplesUnread = !isScenario("silence");
  return outcomeOf("cuptiPCSamplingStop");
}

EXPORTED(cuptiPCSamplingGetData, fakeSamples, CUpti_PCSamplingGetDataParams* wanted) {
  static char name[] = "k";
  auto& data = *static_cast<CUpti_PCSamplingData*>(wanted->pcSamplingData);
  data.totalNumPcs = profilers().samplesUnread ? 1 : 0;
  profilers().samplesUnread = false;
  CUpti_PCSamplingPCData& record = *data.pPcData;
  record.functionName = name;
  record.pcOffset = 32;
  record.stallReasonCount = 3;
  for (uint32_t at = 0; at < 3; ++at) record.stallReason[at] = {10 + at, 50};
  return outcomeOf("cuptiPCSamplingGetData");
}
#endif
