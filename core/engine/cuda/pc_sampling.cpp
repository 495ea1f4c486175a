#include <cupti_pcsampling.h>

#include <QScopeGuard>

#include <span>

#include "core/base/logging.h"
#include "core/engine/cuda/counter_session.h"
#include "core/engine/cuda/instruction_table.h"

namespace kernelpad::cuda {
namespace {

/// Absent for what would count a sample twice: the totals, and the reasons' "not issued" parts.
std::optional<Counter> stallNamed(QByteArray name) {
  static const QHash<QByteArray, Counter> stalls = {
      {"long_scoreboard", Counter::StallLongScoreboard},
      {"short_scoreboard", Counter::StallShortScoreboard},
      {"lg_throttle", Counter::StallMemoryThrottle},
      {"tex_throttle", Counter::StallMemoryThrottle},
      {"drain", Counter::StallMemoryThrottle},
      {"mio_throttle", Counter::StallMioThrottle},
      {"math_pipe_throttle", Counter::StallMathThrottle},
      {"gmma", Counter::StallMathThrottle},
      {"wait", Counter::StallWait},
      {"barrier", Counter::StallBarrier},
      {"membar", Counter::StallMembar},
      {"branch_resolving", Counter::StallFetch},
      {"no_instructions", Counter::StallFetch},
      {"imc_miss", Counter::StallFetch},
      {"not_selected", Counter::StallNotSelected},
      {"selected", Counter::StallSelected}};
  const QByteArray prefix = "smsp__pcsamp_warps_issue_stalled_";
  if (!name.startsWith(prefix) || name.endsWith("_not_issued")) return std::nullopt;
  return stalls.value(name.remove(0, prefix.size()), Counter::StallOther);
}

/// Every reason that the GPU knows, by CUPTI's index.
using StallReasons = QHash<uint32_t, std::optional<Counter>>;

Result<StallReasons> stallReasonsOf(const ProfilingCalls& call, CUcontext context) {
  size_t count = 0;
  CUpti_PCSamplingGetNumStallReasonsParams size{CUpti_PCSamplingGetNumStallReasonsParamsSize,
                                                nullptr, context, &count};
  KERNELPAD_TRY(call("cuptiPCSamplingGetNumStallReasons", &size));
  std::vector<uint32_t> indices(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> names(count);
  std::ranges::transform(texts, names.begin(), [](auto& text) { return text.data(); });
  CUpti_PCSamplingGetStallReasonsParams list{CUpti_PCSamplingGetStallReasonsParamsSize,
                                             nullptr,
                                             context,
                                             count,
                                             indices.data(),
                                             names.data()};
  KERNELPAD_TRY(call("cuptiPCSamplingGetStallReasons", &list));
  StallReasons reasons;
  for (size_t at = 0; at < count; ++at) reasons.insert(indices[at], stallNamed(names[at]));
  return reasons;
}

/// Room for CUPTI to put the samples of some instructions.
class SampleBuffer {
 public:
  explicit SampleBuffer(size_t reasons) : stalls_(kInstructions * reasons) {
    for (size_t at = 0; at < kInstructions; ++at)
      records_[at] = {.size = sizeof(CUpti_PCSamplingPCData),
                      .stallReason = stalls_.data() + at * reasons};
  }
  Q_DISABLE_COPY_MOVE(SampleBuffer)
  ~SampleBuffer() = default;

  CUpti_PCSamplingData& data() { return data_; }

  void addTo(InstructionTable& table, const StallReasons& reasons) const {
    for (const CUpti_PCSamplingPCData& record : std::span(records_).first(data_.totalNumPcs)) {
      const auto offset = static_cast<qint64>(record.pcOffset);
      const QByteArray function = record.functionName;
      for (const Counter id : kStallCounters) table.add(id, function, offset, 0);
      for (size_t at = 0; at < record.stallReasonCount; ++at) {
        const CUpti_PCSamplingStallReason stall = record.stallReason[at];
        if (const std::optional<Counter> id = reasons.value(stall.pcSamplingStallReasonIndex)) {
          table.add(*id, function, offset, stall.samples);
          table.add(Counter::Samples, function, offset, stall.samples);
        }
      }
    }
  }

 private:
  static constexpr size_t kInstructions = 2048;

  std::vector<CUpti_PCSamplingStallReason> stalls_;
  std::vector<CUpti_PCSamplingPCData> records_{kInstructions};
  CUpti_PCSamplingData data_{.size = sizeof(CUpti_PCSamplingData),
                             .collectNumPcs = kInstructions,
                             .pPcData = records_.data()};
};

Result<void> configureSampling(const ProfilingCalls& call, CUcontext context, int periodBits,
                               SampleBuffer& buffer) {
  constexpr size_t kHardwareBufferBytes = size_t{32} << 20;
  CUpti_PCSamplingConfigurationInfo attributes[] = {
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD,
       .attributeData = {.samplingPeriodData = {static_cast<uint32_t>(periodBits)}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
       .attributeData = {.hardwareBufferSizeData = {kHardwareBufferBytes}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
       .attributeData = {.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_ENABLE_START_STOP_CONTROL,
       .attributeData = {.enableStartStopControlData = {1}}},
      {.attributeType = CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER,
       .attributeData = {.samplingDataBufferData = {&buffer.data()}}}};
  CUpti_PCSamplingConfigurationInfoParams configuration{CUpti_PCSamplingConfigurationInfoParamsSize,
                                                        nullptr, context, std::size(attributes),
                                                        attributes};
  return call("cuptiPCSamplingSetConfigurationAttribute", &configuration);
}

}  // namespace

Result<QList<InstructionReadings>> CounterSession::stalls(const Replay& replay,

                                                          int periodBits) const {
  // CUPTI writes into it until it is disabled.
  std::optional<SampleBuffer> kept;
  CUpti_PCSamplingEnableParams enable{CUpti_PCSamplingEnableParamsSize, nullptr, context_};
  KERNELPAD_TRY(call_("cuptiPCSamplingEnable", &enable));
  const auto release = qScopeGuard([&] {
    CUpti_PCSamplingDisableParams disable{CUpti_PCSamplingDisableParamsSize, nullptr, context_};
    static_cast<void>(call_("cuptiPCSamplingDisable", &disable));
  });
  const Result<StallReasons> reasons = stallReasonsOf(call_, context_);
  KERNELPAD_TRY(reasons);
  KERNELPAD_TRY(configureSampling(call_, context_, periodBits, kept.emplace(reasons->size())));

  KERNELPAD_TRY(replay.prepare());
  CUpti_PCSamplingStartParams start{CUpti_PCSamplingStartParamsSize, nullptr, context_};
  KERNELPAD_TRY(call_("cuptiPCSamplingStart", &start));
  const Result<void> launched = replay.launch();
  CUpti_PCSamplingStopParams stop{CUpti_PCSamplingStopParamsSize, nullptr, context_};
  const Result<void> stopped = call_("cuptiPCSamplingStop", &stop);
  KERNELPAD_TRY(launched ? stopped : launched);

  InstructionTable table;
  SampleBuffer part(reasons->size());
  CUpti_PCSamplingData& data = part.data();
  do {
    data.totalNumPcs = 0;
    CUpti_PCSamplingGetDataParams read{CUpti_PCSamplingGetDataParamsSize, nullptr, context_, &data};
    KERNELPAD_TRY(call_("cuptiPCSamplingGetData", &read));
    qCDebug(logging::cuda) << data.totalSamples << "samples at" << data.totalNumPcs
                           << "instructions," << data.droppedSamples << "dropped";
    part.addTo(table, *reasons);
  } while (data.totalNumPcs > 0);

  return table.readings();
}

}  // namespace kernelpad::cuda
