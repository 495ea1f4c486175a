#include "core/engine/nvml/process_list.h"

#include <cstring>

namespace kernelpad {
namespace {

/// The start of an entry, in every version of it.
struct Entry {
  unsigned pid;
  unsigned long long memoryBytes;
};

struct ListCall {
  const char* name;
  size_t entryBytes;
};

using ListCalls = std::array<ListCall, 3>;
constexpr ListCalls kComputeCalls = {{{"nvmlDeviceGetComputeRunningProcesses_v3", 24},
                                      {"nvmlDeviceGetComputeRunningProcesses_v2", 24},
                                      {"nvmlDeviceGetComputeRunningProcesses", 16}}};
constexpr ListCalls kGraphicsCalls = {{{"nvmlDeviceGetGraphicsRunningProcesses_v3", 24},
                                       {"nvmlDeviceGetGraphicsRunningProcesses_v2", 24},
                                       {"nvmlDeviceGetGraphicsRunningProcesses", 16}}};
constexpr unsigned kMostEntries = 1 << 16;

tl::expected<QList<Entry>, int> readList(cuda::Nvml& nvml, nvmlDevice_t device,
                                         const ListCall& call) {
  constexpr size_t kRoomBytes = 64;
  constexpr char kUntouched = '\xA5';
  // The list can grow between two calls, so each offers twice the room that was asked for.
  for (unsigned room = 64; room <= kMostEntries;) {
    QByteArray buffer(static_cast<qsizetype>(room * kRoomBytes), kUntouched);
    unsigned count = room;
    const int code = nvml.call(call.name, device, &count, static_cast<void*>(buffer.data()));
    if (code == NVML_ERROR_INSUFFICIENT_SIZE) {
      room = 2 * std::clamp(count, room, kMostEntries);
      continue;
    }
    if (code != NVML_SUCCESS) return tl::unexpected(code);
    count = std::min(count, room);
    // Early releases of driver 535 write entries of 32 bytes under the same names.
    const auto beyond = QByteArrayView(buffer).sliced(
        static_cast<qsizetype>(count) * static_cast<qsizetype>(call.entryBytes), 8);
    const size_t stride = beyond == QByteArray(8, kUntouched) ? call.entryBytes : 32;
    QList<Entry> entries(count);
    for (unsigned at = 0; at < count; ++at)
      std::memcpy(&entries[at], buffer.constData() + at * stride, sizeof(Entry));
    return entries;
  }
  return tl::unexpected<int>(NVML_ERROR_INSUFFICIENT_SIZE);
}

tl::expected<QList<Entry>, int> readNewestList(cuda::Nvml& nvml, nvmlDevice_t device,
                                               const ListCalls& calls) {
  int failure = NVML_ERROR_FUNCTION_NOT_FOUND;
  for (const ListCall& call : calls) {
    auto entries = readList(nvml, device, call);
    if (entries) return entries;
    if (failure == NVML_ERROR_FUNCTION_NOT_FOUND) failure = entries.error();
  }
  return tl::unexpected(failure);
}

void addActivity(cuda::Nvml& nvml, nvmlDevice_t device, quint64 since,
                 QList<GpuProcess>& processes) {
  std::vector<nvmlProcessUtilizationSample_t> samples(1024);
  auto count = static_cast<unsigned>(samples.size());
  const int code = nvml.call("nvmlDeviceGetProcessUtilization", device, samples.data(), &count,
                             static_cast<unsigned long long>(since));
  // "Not found" says that no process did anything.
  if (code != NVML_SUCCESS && code != NVML_ERROR_NOT_FOUND) return;
  samples.resize(code == NVML_SUCCESS ? std::min<size_t>(count, samples.size()) : 0);
  std::ranges::sort(samples, {}, &nvmlProcessUtilizationSample_t::timeStamp);
  for (GpuProcess& process : processes) {
    process.smPercent = 0;
    bool sound = false;
    for (const nvmlProcessUtilizationSample_t& sample : samples) {
      if (sample.pid != process.pid || sample.timeStamp < since) continue;
      if (sample.smUtil <= 100) process.smPercent = sample.smUtil;
      sound = sound || sample.smUtil <= 100;
      if (!sound) process.smPercent.reset();
    }
  }
}

}  // namespace

tl::expected<QList<GpuProcess>, int> listProcesses(cuda::Nvml& nvml, nvmlDevice_t device,
                                                   quint64 sinceMicroseconds) {
  const auto compute = readNewestList(nvml, device, kComputeCalls);
  KERNELPAD_TRY(compute);
  QList<GpuProcess> processes;
  const auto add = [&](const QList<Entry>& entries, bool GpuProcess::* kind) {
    for (const Entry& entry : entries) {
      auto row = std::ranges::find(processes, entry.pid, &GpuProcess::pid);
      if (row == processes.end()) row = processes.insert(row, {entry.pid});
      (*row).*kind = true;
      // WSL gives all ones. A process in both lists has the same memory in each.
      if (const auto bytes = static_cast<qint64>(entry.memoryBytes); bytes >= 0)
        row->memoryBytes = std::max(row->memoryBytes.value_or(0), bytes);
    }
  };
  add(*compute, &GpuProcess::compute);
  add(readNewestList(nvml, device, kGraphicsCalls).value_or(QList<Entry>()), &GpuProcess::graphics);
  if (!processes.isEmpty()) addActivity(nvml, device, sinceMicroseconds, processes);
  return processes;
}

}  // namespace kernelpad
