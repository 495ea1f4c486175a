#include "core/engine/cuda/cupti.h"

#include <cupti_activity.h>

#include <algorithm>
#include <mutex>

#include "core/engine/cuda/profiling.h"
#include "core/engine/cuda/search_paths.h"

namespace kernelpad::cuda {
namespace {

constexpr size_t kRecordBufferBytes = size_t{256} << 10;

/// The start of a record of a kernel, a copy or a memset. It has been the same since CUDA 9.
struct KernelRecordHead {
  uint32_t kind;
  uint8_t configuration[12];
  uint64_t start;
  uint64_t end;
  /// These are only a kernel's.
  uint64_t completed;
  uint32_t device;
  uint32_t context;
  uint32_t stream;
};
static_assert(offsetof(KernelRecordHead, start) == offsetof(CUpti_ActivityKernel9, start));
static_assert(offsetof(KernelRecordHead, end) == offsetof(CUpti_ActivityKernel9, end));
static_assert(offsetof(KernelRecordHead, stream) == offsetof(CUpti_ActivityKernel9, streamId));
static_assert(offsetof(KernelRecordHead, start) == offsetof(CUpti_ActivityMemcpy5, start));
static_assert(offsetof(KernelRecordHead, start) == offsetof(CUpti_ActivityMemset4, start));

QList<int> activityKindsOf(Cupti::Watch watch) {
  if (watch == Cupti::Watch::Kernels) return {CUPTI_ACTIVITY_KIND_KERNEL};
  return {watch == Cupti::Watch::AllWork ? CUPTI_ACTIVITY_KIND_KERNEL
                                         : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
}

// CUPTI's callbacks take no argument of ours, and may come on a thread of its own.
struct Recording {
  std::mutex mutex;
  int (*nextRecord)(uint8_t*, size_t, void**) = nullptr;
  std::vector<KernelInterval> intervals;
};

Recording& recording() {
  static Recording instance;
  return instance;
}

void lendBuffer(uint8_t** buffer, size_t* size, size_t* maxRecords) {
  *buffer = new uint8_t[kRecordBufferBytes];
  *size = kRecordBufferBytes;
  *maxRecords = 0;
}

void takeBuffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*size*/,
                size_t validBytes) {
  const std::unique_ptr<uint8_t[]> owned(buffer);
  const std::scoped_lock lock(recording().mutex);
  void* record = nullptr;
  while (recording().nextRecord(buffer, validBytes, &record) == CUPTI_SUCCESS) {
    const auto* head = static_cast<const KernelRecordHead*>(record);
    using enum KernelInterval::Kind;
    if (head->kind == CUPTI_ACTIVITY_KIND_KERNEL ||
        head->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      recording().intervals.push_back({head->start, head->end, Kernel, head->stream});
    } else if (head->kind == CUPTI_ACTIVITY_KIND_MEMCPY ||
               head->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      recording().intervals.push_back(
          {head->start, head->end, head->kind == CUPTI_ACTIVITY_KIND_MEMCPY ? Copy : Memset});
    }
  }
}

}  // namespace

std::optional<Cupti> Cupti::find(int driverVersion, QList<SkippedLibrary>& skipped) {
  for (const auto& [major, file] :
       {std::pair{13, "libcupti.so.13"}, {12, "libcupti.so.12"}, {11, "libcupti.so.11.8"}}) {
    if (major > driverVersion / 1000) continue;
    std::optional<Cupti> onlyTimes;
    for (const QString& name : toolkitCandidates({file})) {
      Cupti cupti;
      const auto bound = SharedLibrary::open(name).and_then([&](SharedLibrary library) {
        cupti.library_.path = library.path();
        cupti.file_ = library;
        cupti.registerCallbacks_ = library.required("cuptiActivityRegisterCallbacks");
        cupti.enable_ = library.required("cuptiActivityEnable");
        cupti.disable_ = library.required("cuptiActivityDisable");
        cupti.flushAll_ = library.required("cuptiActivityFlushAll");
        cupti.nextRecord_ = library.required("cuptiActivityGetNextRecord");
        cupti.resultString_ = library.optional("cuptiGetResultString");
        return library.checkRequired();
      });
      cupti.library_.version = major * 1000;
      if (bound && ProfilingCalls(cupti.file_).isRecent()) return cupti;
      if (bound && !onlyTimes) onlyTimes = cupti;
      if (!bound && name.contains('/')) skipped.append({name, bound.error()});
    }
    if (onlyTimes) return onlyTimes;
  }
  return std::nullopt;
}

tl::expected<void, Status> Cupti::check(int code) const {
  if (code == CUPTI_SUCCESS) return {};
  const char* name = nullptr;
  if (resultString_ != nullptr) resultString_(code, &name);
  return tl::unexpected(cuptiStatus(code, name));
}

tl::expected<void, Status> Cupti::start(Watch watch) const {
  if (recording().nextRecord == nullptr) {
    recording().nextRecord = nextRecord_;
    KERNELPAD_TRY(check(registerCallbacks_(reinterpret_cast<void*>(&lendBuffer),
                                           reinterpret_cast<void*>(&takeBuffer))));
  }
  for (const int kind : activityKindsOf(watch)) {
    const auto enabled = check(enable_(kind));
    if (!enabled) stop(watch);
    KERNELPAD_TRY(enabled);
  }
  return {};
}

tl::expected<std::vector<KernelInterval>, Status> Cupti::collect() const {
  KERNELPAD_TRY(check(flushAll_(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)));
  const std::scoped_lock lock(recording().mutex);
  std::ranges::sort(recording().intervals, {}, &KernelInterval::startNanoseconds);
  return std::exchange(recording().intervals, {});
}

void Cupti::stop(Watch watch) const {
  for (const int kind : activityKindsOf(watch)) disable_(kind);
}

}  // namespace kernelpad::cuda
