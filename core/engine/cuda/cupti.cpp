#include "core/engine/cuda/cupti.h"

#include <cupti_activity.h>

#include <algorithm>
#include <mutex>

#include "core/engine/cuda/profiling.h"
#include "core/engine/cuda/search_paths.h"

namespace kernelpad::cuda {
namespace {

// CONCURRENT_KERNEL instruments every block, which slows a large grid by several per cent.
constexpr int kActivityKind = CUPTI_ACTIVITY_KIND_KERNEL;
constexpr size_t kRecordBufferBytes = size_t{256} << 10;

/// The start of a kernel record, which has been the same in every version since CUDA 9.
struct KernelRecordHead {
  uint32_t kind;
  uint8_t configuration[12];
  uint64_t start;
  uint64_t end;
};
static_assert(offsetof(KernelRecordHead, start) == offsetof(CUpti_ActivityKernel9, start));
static_assert(offsetof(KernelRecordHead, end) == offsetof(CUpti_ActivityKernel9, end));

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
    if (head->kind == kActivityKind) recording().intervals.push_back({head->start, head->end});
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

tl::expected<void, Status> Cupti::start() const {
  if (recording().nextRecord == nullptr) {
    recording().nextRecord = nextRecord_;
    KERNELPAD_TRY(check(registerCallbacks_(reinterpret_cast<void*>(&lendBuffer),
                                           reinterpret_cast<void*>(&takeBuffer))));
  }
  return check(enable_(kActivityKind));
}

tl::expected<std::vector<KernelInterval>, Status> Cupti::collect() const {
  KERNELPAD_TRY(check(flushAll_(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)));
  const std::scoped_lock lock(recording().mutex);
  std::ranges::sort(recording().intervals, {}, &KernelInterval::startNanoseconds);
  return std::exchange(recording().intervals, {});
}

void Cupti::stop() const { disable_(kActivityKind); }

}  // namespace kernelpad::cuda
