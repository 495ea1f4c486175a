#include "resources/tracer/activity.h"

#include <atomic>

namespace kernelpad_tracer::activity {
namespace {

using What = records::Worked::What;

constexpr size_t kLentBytes = size_t{1} << 20;
constexpr std::array kKinds{CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                            CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                            CUPTI_ACTIVITY_KIND_MEMSET};

std::atomic<Size> reported{0};
std::atomic<Size> blocks{0};
std::atomic<std::uint32_t> unfinished{0};
std::atomic<bool> sawOwnCall{false};

What directionOf(int copyKind) {
  switch (copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
      return What::ToDevice;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
      return What::ToHost;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
      return What::WithinHost;
    default:
      return What::WithinDevice;
  }
}

template <class Record>
records::Worked workOf(What what, const Record& record) {
  records::Worked work{what, record.correlationId, record.streamId, 0, record.start, record.end};
  work.inGraph = record.graphNodeId != 0;
  return work;
}

template <class Record>
records::Worked transferOf(What what, const Record& record) {
  records::Worked work = workOf(what, record);
  work.bytes = record.bytes;
  return work;
}

// Later versions of CUPTI's records only add fields to the ends of these.
void report(const CUpti_Activity& record) {
  records::Worked work{};
  if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    const auto axes = [](std::uint32_t x, std::uint32_t y, std::uint32_t z) {
      return std::array{x, y, z};
    };
    work = workOf(What::Kernel, kernel);
    work.symbol = Outlet::own().numberOf(kernel.name);
    work.grid = axes(kernel.gridX, kernel.gridY, kernel.gridZ);
    work.block = axes(kernel.blockX, kernel.blockY, kernel.blockZ);
    blocks += Size{work.grid[0]} * work.grid[1] * work.grid[2];
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy5&>(record);
    work = transferOf(directionOf(copy.copyKind), copy);
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
    work =
        transferOf(What::WithinDevice, reinterpret_cast<const CUpti_ActivityMemcpyPtoP4&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    work = transferOf(What::Fill, reinterpret_cast<const CUpti_ActivityMemset4&>(record));
  } else if (record.kind == CUPTI_ACTIVITY_KIND_CONTEXT) {
    Outlet::own().add(records::StreamMade{
        0, reinterpret_cast<const CUpti_ActivityContext&>(record).nullStreamId});
  }
  if (record.kind == CUPTI_ACTIVITY_KIND_DRIVER) sawOwnCall = true;
  if (work.start == 0 || work.end < work.start) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ++unfinished;
    return;
  }
  Outlet::own().add(work);
  ++reported;
}

void lendBuffer(std::uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  *buffer = new std::uint8_t[kLentBytes];
  *bytes = kLentBytes;
  *mostRecords = 0;
}

void takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                size_t /*bytes*/, size_t validBytes) {
  CUpti_Activity* record = nullptr;
  while (libraries().nextRecord(buffer, validBytes, &record) == CUPTI_SUCCESS) report(*record);
  delete[] buffer;
}

}  // namespace

void start() {
  const Libraries& api = libraries();
  // Each of these takes milliseconds at the start, and few programs fill even one.
  size_t deviceBuffers = 1;
  size_t valueBytes = sizeof deviceBuffers;
  api.setActivityAttribute(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, &valueBytes,
                           &deviceBuffers);
  if (!api.accepts(api.registerBuffers(lendBuffer, takeBuffer))) return;
  for (const CUpti_ActivityKind kind : kKinds)
    if (!api.accepts(api.enableActivity(kind))) return;
}

void stop() {
  for (const CUpti_ActivityKind kind : kKinds) libraries().disableActivity(kind);
}

void flush() { libraries().flushActivity(0); }

records::Ended finish() {
  // The records of these calls show whether CUPTI's buffers still come here.
  const Libraries& api = libraries();
  const bool asked = api.enableActivity(CUPTI_ACTIVITY_KIND_DRIVER) == CUPTI_SUCCESS;
  CUcontext ignored = nullptr;
  const bool called = api.currentContext(&ignored) == CUDA_SUCCESS;
  api.targetOf(addressOf(&unfinished));
  api.disableActivity(CUPTI_ACTIVITY_KIND_DRIVER);
  api.flushActivity(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  return {asked && called && !sawOwnCall, unfinished};
}

Size count() { return reported; }

double secondsAdded() {
  // CUPTI adds code to each block. This was measured on an H200, with blocks that do next to
  // nothing.
  constexpr double kSecondsForABlock = 0.16e-9;
  return static_cast<double>(blocks) * kSecondsForABlock;
}

}  // namespace kernelpad_tracer::activity
