#include "core/engine/nvml/gpu_reader.h"

#include <QDateTime>

#include <cmath>

#include "core/engine/nvml/host_processes.h"
#include "core/engine/nvml/process_list.h"

namespace kernelpad {
namespace {

using namespace std::chrono_literals;

constexpr auto kSlowCallPeriod = 10s;

/// Newer than some of the headers that Kernelpad builds with.
struct TemperatureQuery {
  unsigned version = sizeof(TemperatureQuery) | (1U << 24);
  int sensor = NVML_TEMPERATURE_GPU;
  int celsius = 0;
};

constexpr std::pair<Metric, nvmlGpmMetricId_t> kActivities[] = {
    {Metric::SmActivity, NVML_GPM_METRIC_SM_UTIL},
    {Metric::SmOccupancy, NVML_GPM_METRIC_SM_OCCUPANCY},
    {Metric::TensorActivity, NVML_GPM_METRIC_ANY_TENSOR_UTIL},
    {Metric::DramActivity, NVML_GPM_METRIC_DRAM_BW_UTIL},
    {Metric::PcieToHost, NVML_GPM_METRIC_PCIE_TX_PER_SEC},
    {Metric::PcieToGpu, NVML_GPM_METRIC_PCIE_RX_PER_SEC},
    {Metric::NvlinkSent, NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC},
    {Metric::NvlinkReceived, NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC}};

}  // namespace

Absence absenceOf(int nvmlCode) {
  switch (nvmlCode) {
    case NVML_ERROR_NOT_SUPPORTED:
      return Absence::Unsupported;
    case NVML_ERROR_NO_PERMISSION:
      return Absence::NoPermission;
    case NVML_ERROR_FUNCTION_NOT_FOUND:
      return Absence::OldDriver;
    case NVML_ERROR_GPU_IS_LOST:
      return Absence::Lost;
    default:
      return Absence::Failed;
  }
}

GpuReader::GpuReader(cuda::Nvml& nvml, int index)
    : nvml_(nvml), identity_{index, {}, QString("GPU %1").arg(index)} {
  attach();
}

GpuReader::~GpuReader() {
  for (nvmlGpmSample_t sample : activity_) {
    if (sample != nullptr) nvml_.call("nvmlGpmSampleFree", sample);
  }
}

int GpuReader::attach() {
  const auto handle = nvml_.get<nvmlDevice_t>("nvmlDeviceGetHandleByIndex_v2",
                                              static_cast<unsigned>(identity_.index));
  if (!handle) return handle.error();
  device_ = *handle;
  identity_.uuid = nvml_.text("nvmlDeviceGetUUID", device_).value_or(identity_.uuid);
  identity_.name = nvml_.text("nvmlDeviceGetName", device_).value_or(identity_.name);
  if (const auto pci = nvml_.get<nvmlPciInfo_t>("nvmlDeviceGetPciInfo_v3", device_))
    pciAddress_ = QString::asprintf("%04x:%02x:%02x.0", pci->domain, pci->bus, pci->device);
  unsigned mode = 0;
  unsigned pending = 0;
  mig_ = nvml_.call("nvmlDeviceGetMigMode", device_, &mode, &pending) == NVML_SUCCESS &&
         mode == NVML_DEVICE_MIG_ENABLE;
  instanceHandles_.clear();
  if (mig_) identity_.instances = readInstances();
  return NVML_SUCCESS;
}

void GpuReader::keep(Metric metric, const Answer& answer) {
  if (answer) {
    sample_.set(metric, *answer);
    return;
  }
  Absence why = absenceOf(answer.error());
  if (why == Absence::Failed || why == Absence::Lost) {
    sample_.failure = nvml_.status(answer.error()).text();
  } else {
    const bool ofTheWork = metric == Metric::Utilisation || metric == Metric::MemoryUtilisation ||
                           (metric >= Metric::Encoder && metric <= Metric::DramActivity);
    if (mig_ && ofTheWork) why = Absence::UnderMig;
    settled_[metric] = why;
  }
  sample_.set(metric, why);
}

void GpuReader::ask(Metric metric, const std::function<Answer()>& read) {
  if (!settled_.contains(metric)) keep(metric, read());
}

template <class... Arguments>
GpuReader::Answer GpuReader::number(const char* name, double scale, Arguments... arguments) {
  return nvml_.get<unsigned>(name, device_, arguments...).map([&](unsigned value) {
    return value * scale;
  });
}

GpuSample GpuReader::sample(const SampleRequest& request) {
  if (!retry_.hasExpired()) return failed_;
  const int attached = device_ == nullptr || backOff_ > 0ms ? attach() : NVML_SUCCESS;
  sample_ = identity_.without(attached == NVML_SUCCESS ? Absence::NotRead : absenceOf(attached));
  if (attached == NVML_SUCCESS) {
    for (const auto& [metric, why] : settled_) sample_.set(metric, why);
    readCheap();
  } else {
    sample_.failure = nvml_.status(attached).text();
  }
  if (!sample_.failure.isEmpty() && !sample_.hasReadings()) {
    failed_ = identity_.without(sample_.has(Absence::Lost) ? Absence::Lost : Absence::Failed);
    failed_.failure = sample_.failure;
    settled_.clear();
    backOff_ = std::clamp<std::chrono::milliseconds>(2 * backOff_, 500ms, 30s);
    retry_.setRemainingTime(backOff_);
    return failed_;
  }
  backOff_ = {};
  if (request.detail) readDetail();
  if (request.processes) readProcesses();
  sample_.instances = identity_.instances;
  sample_.sharesHostMemory = identity_.sharesHostMemory;
  return sample_;
}

void GpuReader::readCheap() {
  if (!settled_.contains(Metric::Utilisation)) {
    const auto rates = nvml_.get<nvmlUtilization_t>("nvmlDeviceGetUtilizationRates", device_);
    keep(Metric::Utilisation, rates.map([](nvmlUtilization_t both) { return 1.0 * both.gpu; }));
    keep(Metric::MemoryUtilisation,
         rates.map([](nvmlUtilization_t both) { return 1.0 * both.memory; }));
  }
  readMemory();
  ask(Metric::Temperature, [this] {
    TemperatureQuery query;
    return nvml_.call("nvmlDeviceGetTemperatureV", device_, &query) == NVML_SUCCESS
               ? Answer(query.celsius)
               : number("nvmlDeviceGetTemperature", 1, NVML_TEMPERATURE_GPU);
  });
  ask(Metric::Power, [this] { return number("nvmlDeviceGetPowerUsage", 1e-3); });
  ask(Metric::PowerLimit, [this] { return number("nvmlDeviceGetEnforcedPowerLimit", 1e-3); });
  ask(Metric::SmClock, [this] { return number("nvmlDeviceGetClockInfo", 1, NVML_CLOCK_SM); });
  ask(Metric::MemoryClock, [this] { return number("nvmlDeviceGetClockInfo", 1, NVML_CLOCK_MEM); });
  ask(Metric::ClockReasons, [this] {
    auto reasons = nvml_.get<unsigned long long>("nvmlDeviceGetCurrentClocksEventReasons", device_);
    if (!reasons)
      reasons = nvml_.get<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons", device_);
    return reasons.map([](quint64 bits) { return static_cast<double>(bits & 0xFFFFFFFF); });
  });
}

void GpuReader::readMemory() {
  nvmlMemory_v2_t memory{nvmlMemory_v2};
  int code = nvml_.call("nvmlDeviceGetMemoryInfo_v2", device_, &memory);
  const bool apart = code == NVML_SUCCESS;
  if (!apart) {
    nvmlMemory_t old{};
    code = nvml_.call("nvmlDeviceGetMemoryInfo", device_, &old);
    memory = {0, old.total, 0, old.free, old.used};
  }
  identity_.sharesHostMemory = code == NVML_ERROR_NOT_SUPPORTED && !mig_;
  if (identity_.sharesHostMemory) {
    const HostLoad host = readHostMemory();
    const auto known = [&](qint64 bytes) {
      return host.totalBytes ? Reading(static_cast<double>(bytes)) : Absence::Failed;
    };
    sample_.set(Metric::MemoryTotal, known(host.totalBytes.value_or(0)));
    sample_.set(Metric::MemoryFree,
                known(host.totalBytes.value_or(0) - host.usedBytes.value_or(0)));
    sample_.set(Metric::MemoryUsed, known(host.usedBytes.value_or(0)));
    sample_.set(Metric::MemoryReserved, Absence::Unsupported);
    return;
  }
  for (const auto& [metric, bytes] : {std::pair{Metric::MemoryTotal, memory.total},
                                      {Metric::MemoryFree, memory.free},
                                      {Metric::MemoryUsed, memory.used},
                                      {Metric::MemoryReserved, memory.reserved}}) {
    keep(metric, code == NVML_SUCCESS ? Answer(bytes) : tl::unexpected(code));
  }
  if (code == NVML_SUCCESS && !apart) sample_.set(Metric::MemoryReserved, Absence::OldDriver);
}

void GpuReader::readDetail() {
  slowCalls_ = slowCallsDue_.hasExpired();
  if (slowCalls_) slowCallsDue_.setRemainingTime(kSlowCallPeriod);
  ask(Metric::Fan, [this] { return number("nvmlDeviceGetFanSpeed", 1); });
  for (const auto& [metric, name] : {std::pair{Metric::Encoder, "nvmlDeviceGetEncoderUtilization"},
                                     {Metric::Decoder, "nvmlDeviceGetDecoderUtilization"}}) {
    if (settled_.contains(metric)) continue;
    unsigned percent = 0;
    const auto period = nvml_.get<unsigned>(name, device_, &percent);
    keep(metric, period ? Answer(percent) : tl::unexpected(period.error()));
  }
  readActivity();
  if (!sample_.reading(Metric::PcieToHost).value) readPcie();
  readNvlink();
  if (!slowCalls_) return;
  for (const auto& [metric, kind] :
       {std::pair{Metric::EccCorrected, NVML_MEMORY_ERROR_TYPE_CORRECTED},
        {Metric::EccUncorrected, NVML_MEMORY_ERROR_TYPE_UNCORRECTED}}) {
    if (settled_.contains(metric)) continue;
    keep(metric, nvml_
                     .get<unsigned long long>("nvmlDeviceGetTotalEccErrors", device_, kind,
                                              NVML_VOLATILE_ECC)
                     .map([](quint64 count) { return static_cast<double>(count); }));
  }
  if (mig_) identity_.instances = readInstances();
}

void GpuReader::keepRates(std::array<Metric, 2> ways, const ByteCounters::Rates& rates) {
  for (size_t way = 0; way < ways.size(); ++way) {
    if (rates[way]) sample_.set(ways[way], *rates[way]);
  }
}

bool GpuReader::hasNvlink() {
  for (unsigned link = 0; !hasNvlink_ && link < NVML_NVLINK_MAX_LINKS; ++link) {
    if (nvml_.get<nvmlEnableState_t>("nvmlDeviceGetNvLinkState", device_, link) ==
        NVML_FEATURE_ENABLED)
      hasNvlink_ = true;
  }
  hasNvlink_ = hasNvlink_.value_or(false);
  return *hasNvlink_;
}

void GpuReader::readNvlink() {
  constexpr std::array kWays{Metric::NvlinkSent, Metric::NvlinkReceived};
  // The performance counters give 0 for a GPU that has no link.
  if (hasNvlink() && sample_.reading(kWays[0]).absence != Absence::NotRead) return;
  const auto rates =
      hasNvlink() ? nvlink_.read(nvml_, device_) : tl::unexpected<int>(NVML_ERROR_NOT_SUPPORTED);
  if (rates) {
    keepRates(kWays, *rates);
  } else {
    for (const Metric way : kWays) keep(way, tl::unexpected(rates.error()));
  }
}

void GpuReader::readPcie() {
  if (settled_.contains(Metric::PcieToHost)) return;
  if (const auto rates = pcie_.read(nvml_, device_)) {
    keepRates({Metric::PcieToHost, Metric::PcieToGpu}, *rates);
  } else if (slowCalls_) {  // each of these holds the driver for 20 ms
    keep(Metric::PcieToHost, number("nvmlDeviceGetPcieThroughput", 1e3, NVML_PCIE_UTIL_TX_BYTES));
    keep(Metric::PcieToGpu, number("nvmlDeviceGetPcieThroughput", 1e3, NVML_PCIE_UTIL_RX_BYTES));
  }
}

int GpuReader::allocateActivitySamples() {
  nvmlGpmSupport_t support{NVML_GPM_SUPPORT_VERSION};
  int code = nvml_.call("nvmlGpmQueryDeviceSupport", device_, &support);
  if (code == NVML_SUCCESS && support.isSupportedDevice == 0) code = NVML_ERROR_NOT_SUPPORTED;
  for (nvmlGpmSample_t& sample : activity_) {
    if (code == NVML_SUCCESS && sample == nullptr) code = nvml_.call("nvmlGpmSampleAlloc", &sample);
  }
  return code;
}

void GpuReader::readActivity() {
  const qint64 span =
      sinceActivity_.isValid() ? sinceActivity_.elapsed() : kLongestSpanMilliseconds;
  if (settled_.contains(Metric::SmActivity) || span <= 100) return;
  int code = activity_[1] == nullptr ? allocateActivitySamples() : NVML_SUCCESS;
  std::swap(activity_[0], activity_[1]);
  if (code == NVML_SUCCESS) code = nvml_.call("nvmlGpmSampleGet", device_, activity_[1]);
  if (code == NVML_SUCCESS) {
    sinceActivity_.start();
  } else {
    sinceActivity_.invalidate();
  }
  if (code == NVML_SUCCESS && span >= kLongestSpanMilliseconds) return;  // it takes two samples

  nvmlGpmMetricsGet_t query{NVML_GPM_METRICS_GET_VERSION, std::size(kActivities), activity_[0],
                            activity_[1]};
  for (size_t at = 0; at < std::size(kActivities); ++at)
    query.metrics[at].metricId = kActivities[at].second;
  if (code == NVML_SUCCESS) code = nvml_.call("nvmlGpmMetricsGet", &query);
  for (size_t at = 0; at < std::size(kActivities); ++at) {
    int own = code != NVML_SUCCESS ? code : query.metrics[at].nvmlReturn;
    if (own == NVML_SUCCESS && !std::isfinite(query.metrics[at].value)) own = NVML_ERROR_NO_DATA;
    const Metric metric = kActivities[at].first;
    if (infoOf(metric).unit == MetricInfo::Unit::Percent) {
      keep(metric, own == NVML_SUCCESS ? Answer(query.metrics[at].value) : tl::unexpected(own));
    } else if (own == NVML_SUCCESS) {  // the links have other sources
      sample_.set(metric, query.metrics[at].value * (1 << 20));
    }
  }
}

void GpuReader::readProcesses() {
  constexpr qint64 kRecentMilliseconds = 2000;
  const quint64 since = (QDateTime::currentMSecsSinceEpoch() - kRecentMilliseconds) * 1000;
  // Under MIG only an administrator may ask the whole GPU, and only an instance knows its own.
  for (qsizetype place = 0; place < instanceHandles_.size(); ++place) {
    const auto ofInstance = listProcesses(nvml_, instanceHandles_[place], since);
    if (!ofInstance) continue;
    if (!sample_.processes) sample_.processes.emplace();
    for (const GpuProcess& process : *ofInstance)
      sample_.processes->emplace_back(process).instance = identity_.instances->at(place).uuid;
    sample_.whyNoProcesses = Absence::None;
  }
  if (sample_.processes) return;
  const auto processes = listProcesses(nvml_, device_, since);
  if (processes) sample_.processes = *processes;
  sample_.whyNoProcesses = processes ? Absence::None : absenceOf(processes.error());
}

QList<MigInstance> GpuReader::readInstances() {
  QList<MigInstance> instances;
  instanceHandles_.clear();
  const unsigned places =
      std::min(64U, nvml_.get<unsigned>("nvmlDeviceGetMaxMigDeviceCount", device_).value_or(0));
  for (unsigned place = 0; place < places; ++place) {
    const auto handle =
        nvml_.get<nvmlDevice_t>("nvmlDeviceGetMigDeviceHandleByIndex", device_, place);
    if (!handle) continue;
    instanceHandles_.append(*handle);
    MigInstance& instance = instances.emplace_back(MigInstance{
        nvml_.text("nvmlDeviceGetName", *handle).value_or(QString("Instance %1").arg(place)),
        nvml_.text("nvmlDeviceGetUUID", *handle).value_or(QString())});
    if (const auto memory = nvml_.get<nvmlMemory_t>("nvmlDeviceGetMemoryInfo", *handle)) {
      instance.usedBytes = static_cast<qint64>(memory->used);
      instance.totalBytes = static_cast<qint64>(memory->total);
    }
  }
  return instances;
}

}  // namespace kernelpad
