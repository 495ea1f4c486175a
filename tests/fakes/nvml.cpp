// A stand-in for libnvidia-ml.so.1. FAKE_GPUS is how many it has, FAKE_NVML_INIT is what starting
// it returns, and FAKE_NVML lists the words that has() asks for below. Each call is added to the
// file FAKE_NVML_LOG, and the file FAKE_NVML_LOST holds, while it is there, the last GPU off the
// bus. The file FAKE_NVML_WORDS has more words, which a test may change as it goes. The file
// FAKE_PROCESSES replaces the processes, with a line for each: GPU, id, MiB and percent busy.

#include <nvml.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/fakes/stand_in.h"

namespace {

using Bytes = unsigned long long;
constexpr Bytes kMebibyte = 1 << 20;
/// A handle is the GPU's index plus one, or this and more for a MIG instance.
constexpr size_t kFirstInstance = 100;

bool has(const char* word) {
  const char* words = std::getenv("FAKE_NVML");
  std::string more;
  if (const char* path = std::getenv("FAKE_NVML_WORDS")) std::getline(std::ifstream(path), more);
  return (words != nullptr && std::strstr(words, word) != nullptr) ||
         more.find(word) != std::string::npos;
}

struct Scripted {
  size_t gpu = 0;
  unsigned pid = 0;
  Bytes mebibytes = 0;
  unsigned percent = 0;
};

/// Null if there is no script. It is read only when it changes, since benchmarks count this too.
const std::vector<Scripted>* scriptedOn(size_t gpu) {
  static std::vector<Scripted> byGpu[64];
  static timespec readAt{};
  const char* path = std::getenv("FAKE_PROCESSES");
  struct stat file{};
  if (path == nullptr || stat(path, &file) != 0) return nullptr;
  if (std::memcmp(&readAt, &file.st_mtim, sizeof readAt) != 0 || file.st_size < 1000) {
    readAt = file.st_mtim;
    for (std::vector<Scripted>& list : byGpu) list.clear();
    std::ifstream lines(path);
    for (Scripted each; lines >> each.gpu >> each.pid >> each.mebibytes >> each.percent;)
      byGpu[(each.gpu + 1) % 64].push_back(each);
  }
  return &byGpu[gpu % 64];
}

int gpuCount() { return setting("FAKE_GPUS", 2); }

Bytes microseconds() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

/// Notes the call, and gives the code that the GPU answers everything with.
int enter(const char* call, size_t gpu = 0) {
  if (const char* path = std::getenv("FAKE_NVML_LOG")) {
    FILE* log = std::fopen(path, "a");
    if (log == nullptr) std::abort();
    std::fprintf(log, "%s %zu\n", call, gpu);
    std::fclose(log);
  }
  const char* lost = std::getenv("FAKE_NVML_LOST");
  return lost != nullptr && gpu == static_cast<size_t>(gpuCount()) && access(lost, F_OK) == 0
             ? NVML_ERROR_GPU_IS_LOST
             : NVML_SUCCESS;
}

template <class Value, class Given>
int give(const char* call, size_t gpu, Value* value, Given given) {
  *value = static_cast<Value>(given);
  return enter(call, gpu);
}

int giveText(char* text, unsigned length, const std::string& given) {
  std::snprintf(text, length, "%s", given.c_str());
  return NVML_SUCCESS;
}

/// That which has opened the stand-in driver, if a test asks for that to be noted.
unsigned firstProcess() {
  unsigned id = 1;
  if (const char* path = std::getenv("FAKE_CONTEXT")) std::ifstream(path) >> id;
  return id;
}

/// Process 1 is there in every system and never uses a GPU. The second is in both lists.
int listProcesses(size_t gpu, unsigned* count, char* entries, size_t entryBytes, bool compute) {
  unsigned listed = compute ? 3 : 1;
  if (has("crowd") && compute) listed = *count < 200 ? *count + 1 : 200;
  if (has("alone")) listed = compute ? 1 : 0;
  if (gpu >= kFirstInstance) listed = compute && (gpu - kFirstInstance) % 8 == 4 ? 1 : 0;
  const std::vector<Scripted>* script = scriptedOn(gpu);
  if (script != nullptr) listed = compute ? script->size() : 0;
  if (std::exchange(*count, listed) < listed) return NVML_ERROR_INSUFFICIENT_SIZE;
  for (unsigned at = 0; at < listed; ++at) {
    const unsigned number = compute ? at : 1;
    nvmlProcessInfo_v1_t entry{number == 0 ? firstProcess() : 5'000'000 + number,
                               has("wsl") ? ~0ULL : kMebibyte * 100 * (number + 1)};
    if (script != nullptr) entry = {(*script)[at].pid, (*script)[at].mebibytes * kMebibyte};
    std::memset(entries + at * entryBytes, 0xFF, entryBytes);
    std::memcpy(entries + at * entryBytes, &entry, sizeof entry);
  }
  return enter("processes", gpu);
}

}  // namespace

EXPORTED(nvmlInit_v2, fakeInit) {
  enter("init");
  return setting("FAKE_NVML_INIT", NVML_SUCCESS);
}
EXPORTED(nvmlShutdown, fakeShutdown) { return enter("shutdown"); }
EXPORTED(nvmlDeviceGetCount_v2, fakeCount, unsigned* count) {
  return give("count", 0, count, gpuCount());
}
EXPORTED(nvmlDeviceGetHandleByIndex_v2, fakeHandle, unsigned index, size_t* gpu) {
  return give("handle", index + 1, gpu, index + 1);
}
EXPORTED(nvmlSystemGetDriverVersion, fakeVersion, char* text, unsigned length) {
  return giveText(text, length, "580.1");
}

EXPORTED(nvmlDeviceGetName, fakeName, size_t gpu, char* text, unsigned length) {
  if (gpu >= kFirstInstance) return giveText(text, length, "Stand-in MIG 1g.10gb");
  return giveText(text, length, has("garbage") ? "\xf8\x95\xa7\x01" : "=Stand-in, <b>GPU</b>");
}

// The first two are those of the stand-in driver, in the other order.
EXPORTED(nvmlDeviceGetUUID, fakeUuid, size_t gpu, char* text, unsigned length) {
  std::string uuid = gpu >= kFirstInstance ? "MIG-xxxxxxxx-00xx-xxxx-xxxx-xxxxxxxxxxxx"
                                           : "GPU-xxxxxxxx-00xx-xxxx-xxxx-xxxxxxxxxxxx";
  char digits[3];
  std::snprintf(digits, sizeof digits, "%02x",
                static_cast<unsigned char>(gpu <= 2 ? 0xA2 - gpu : gpu));
  for (size_t at = uuid.find('x'); at != std::string::npos; at = uuid.find('x'))
    uuid.replace(at, 2, digits);
  // The third differs from the second only after the zero byte.
  return giveText(text, length, gpu == 3 ? "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0ff" : uuid);
}

EXPORTED(nvmlDeviceGetPciInfo_v3, fakePci, size_t gpu, nvmlPciInfo_t* pci) {
  return give("pci", gpu, &pci->bus, gpu);
}
EXPORTED(nvmlDeviceGetNumGpuCores, fakeCores, size_t gpu, unsigned* cores) {
  return give("cores", gpu, cores, 5000);
}
EXPORTED(nvmlDeviceGetArchitecture, fakeFamily, size_t gpu, unsigned* code) {
  return give("family", gpu, code, 77);
}

EXPORTED(nvmlDeviceGetUtilizationRates, fakeRates, size_t gpu, nvmlUtilization_t* rates) {
  if (has("crash")) std::raise(SIGKILL);
  if (has("mig")) return NVML_ERROR_NOT_SUPPORTED;
  *rates = {has("idle") ? 0 : 40 + static_cast<unsigned>(gpu), 7};
  return enter("utilisation", gpu);
}

EXPORTED(nvmlDeviceGetMemoryInfo, fakeOldMemory, size_t gpu, nvmlMemory_t* memory) {
  *memory = {16384 * kMebibyte, 15884 * kMebibyte, 500 * kMebibyte};
  return has("unified") ? NVML_ERROR_NOT_SUPPORTED : enter("memory", gpu);
}

EXPORTED(nvmlDeviceGetTemperature, fakeOldTemperature, size_t gpu, int /*sensor*/,
         unsigned* celsius) {
  return give("temperature", gpu, celsius, 61);
}
EXPORTED(nvmlDeviceGetPowerUsage, fakePower, size_t gpu, unsigned* milliwatts) {
  return give("power", gpu, milliwatts, 123'450);
}
EXPORTED(nvmlDeviceGetEnforcedPowerLimit, fakeLimit, size_t gpu, unsigned* milliwatts) {
  return give("limit", gpu, milliwatts, 300'000);
}
EXPORTED(nvmlDeviceGetClockInfo, fakeClock, size_t gpu, int clock, unsigned* megahertz) {
  return give("clock", gpu, megahertz, clock == NVML_CLOCK_SM ? 1500 : 2600);
}
// The idle bit is always set.
EXPORTED(nvmlDeviceGetCurrentClocksThrottleReasons, fakeReasons, size_t gpu, Bytes* bits) {
  return give("reasons", gpu, bits, has("capped") ? 0x25 : 0x01);
}
EXPORTED(nvmlDeviceGetFanSpeed, fakeFan, size_t gpu) {
  enter("fan", gpu);
  return NVML_ERROR_NOT_SUPPORTED;
}
EXPORTED(nvmlDeviceGetEncoderUtilization, fakeEncoder, size_t gpu, unsigned* percent) {
  return give("encoder", gpu, percent, 12);
}
EXPORTED(nvmlDeviceGetPcieThroughput, fakePcie, size_t gpu, int way, unsigned* kilobytes) {
  return give("throughput", gpu, kilobytes, way == NVML_PCIE_UTIL_TX_BYTES ? 100 : 200);
}
EXPORTED(nvmlDeviceGetTotalEccErrors, fakeEcc, size_t gpu, int kind, int /*counter*/,
         Bytes* count) {
  return give("ecc", gpu, count, kind == NVML_MEMORY_ERROR_TYPE_CORRECTED ? 3 : 0);
}

EXPORTED(nvmlDeviceGetComputeRunningProcesses, fakeOldCompute, size_t gpu, unsigned* count,
         char* entries) {
  return listProcesses(gpu, count, entries, sizeof(nvmlProcessInfo_v1_t), true);
}
EXPORTED(nvmlDeviceGetGraphicsRunningProcesses, fakeOldGraphics, size_t gpu, unsigned* count,
         char* entries) {
  return listProcesses(gpu, count, entries, sizeof(nvmlProcessInfo_v1_t), false);
}

EXPORTED(nvmlDeviceGetProcessUtilization, fakeActivity, size_t gpu,
         nvmlProcessUtilizationSample_t* samples, unsigned* count) {
  const Bytes now = microseconds();
  if (const std::vector<Scripted>* script = scriptedOn(gpu)) {
    for (size_t at = 0; at < script->size(); ++at)
      samples[at] = {(*script)[at].pid, now, (*script)[at].percent};
    return give("activity", gpu, count, script->size());
  }
  samples[0] = {5'000'001, now, 55};
  samples[1] = {5'000'002, now, 4'000'000'000};
  samples[2] = {77, now, 99};
  samples[3] = {1, 5, 99};
  return give("activity", gpu, count, 4);
}

#ifdef WITH_NEW_SYMBOLS
EXPORTED(nvmlDeviceGetMemoryInfo_v2, fakeMemory, size_t gpu, nvmlMemory_v2_t* memory) {
  if (has("refusing") || has("unified")) return NVML_ERROR_NOT_SUPPORTED;
  if (memory->version != nvmlMemory_v2) return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
  // Another container's process shows only in the memory that it uses.
  Bytes used = has("neighbour") ? 600 * kMebibyte : 0;
  if (const std::vector<Scripted>* script = scriptedOn(gpu)) {
    for (const Scripted& process : *script) used += process.mebibytes * kMebibyte;
  }
  *memory = {memory->version, 16384 * kMebibyte, 500 * kMebibyte, 15884 * kMebibyte - used, used};
  return enter("memory", gpu);
}

EXPORTED(nvmlDeviceGetTemperatureV, fakeTemperature, size_t gpu, int* query) {
  return has("refusing") ? NVML_ERROR_UNKNOWN : give("temperature", gpu, query + 2, 62);
}

EXPORTED(nvmlDeviceGetComputeRunningProcesses_v3, fakeCompute, size_t gpu, unsigned* count,
         char* entries) {
  if (has("refusing")) return NVML_ERROR_FUNCTION_NOT_FOUND;
  return listProcesses(gpu, count, entries, has("r535") ? 32 : sizeof(nvmlProcessInfo_v2_t), true);
}
EXPORTED(nvmlDeviceGetComputeRunningProcesses_v2, fakeSecondCompute, size_t gpu, unsigned* count,
         char* entries) {
  return listProcesses(gpu, count, entries, sizeof(nvmlProcessInfo_v2_t), true);
}

// Each counts one byte a microsecond. With "wrapping" they run backwards.
EXPORTED(nvmlDeviceGetFieldValues, fakeFields, size_t gpu, int count, nvmlFieldValue_t* fields) {
  for (int at = 0; at < count; ++at) {
    fields[at].valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
    fields[at].nvmlReturn = has("refusing") ? NVML_ERROR_NOT_SUPPORTED : NVML_SUCCESS;
    fields[at].value.ullVal = has("wrapping") ? ~microseconds() : microseconds();
  }
  return enter("fields", gpu);
}

// Its first link is down, as one of a bridge's may be.
EXPORTED(nvmlDeviceGetNvLinkState, fakeLink, size_t gpu, unsigned link, int* state) {
  return has("nvlink") ? give("link", gpu, state, link == 1) : NVML_ERROR_NOT_SUPPORTED;
}

EXPORTED(nvmlDeviceGetMigMode, fakeMig, size_t gpu, unsigned* mode) {
  return give("mig", gpu, mode, has("mig"));
}
EXPORTED(nvmlDeviceGetMaxMigDeviceCount, fakePlaces, size_t gpu, unsigned* count) {
  return give("places", gpu, count, 7);
}
EXPORTED(nvmlDeviceGetMigDeviceHandleByIndex, fakeInstance, size_t gpu, unsigned place,
         size_t* instance) {
  return place == 1 || place == 4
             ? give("instance", gpu, instance, kFirstInstance + 8 * gpu + place)
             : NVML_ERROR_NOT_FOUND;
}

EXPORTED(nvmlGpmQueryDeviceSupport, fakeSupport, size_t gpu, nvmlGpmSupport_t* support) {
  return give("gpm", gpu, &support->isSupportedDevice, !has("mig") && !has("counters"));
}
EXPORTED(nvmlGpmSampleAlloc, fakeAllocate, Bytes** sample) {
  *sample = new Bytes;
  return NVML_SUCCESS;
}
EXPORTED(nvmlGpmSampleFree, fakeFree, const Bytes* sample) {
  delete sample;
  return NVML_SUCCESS;
}
EXPORTED(nvmlGpmSampleGet, fakeSample, size_t gpu, Bytes* sample) {
  return give("gpm", gpu, sample, microseconds());
}
EXPORTED(nvmlGpmMetricsGet, fakeMetrics, nvmlGpmMetricsGet_t* query) {
  if (*reinterpret_cast<Bytes*>(query->sample2) <=
      *reinterpret_cast<Bytes*>(query->sample1) + 100'000)
    return NVML_ERROR_INVALID_ARGUMENT;
  for (unsigned at = 0; at < query->numMetrics; ++at) {
    const unsigned id = query->metrics[at].metricId;
    query->metrics[at].value = id == NVML_GPM_METRIC_ANY_TENSOR_UTIL ? std::nan("") : id;
  }
  return NVML_SUCCESS;
}

EXPORTED(nvmlEventSetCreate, fakeEvents, size_t* events) { return give("events", 0, events, 1); }
EXPORTED(nvmlDeviceRegisterEvents, fakeRegister, size_t /*gpu*/, Bytes types) {
  return types == nvmlEventTypeXidCriticalError ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}
EXPORTED(nvmlEventSetWait_v2, fakeWait, size_t /*events*/, nvmlEventData_t* event) {
  static bool told = false;
  if (!has("xid") || std::exchange(told, true)) return NVML_ERROR_TIMEOUT;
  *event = {reinterpret_cast<nvmlDevice_t>(2), nvmlEventTypeXidCriticalError, 31};
  return NVML_SUCCESS;
}
#endif
