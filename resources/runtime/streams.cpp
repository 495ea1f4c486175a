// Streams and events. Work is done as soon as it is given, and the worker keeps track of what would
// still be under way on a GPU.

#include <algorithm>

#include "operation.h"

struct CUevent_st {
  unsigned flags = 0;
  bool recorded = false;
  /// Of the stream that it was last recorded in.
  cudaGraph_t capture = nullptr;
  std::vector<cudaGraphNode_t> tail;
};

namespace kernelpad_runtime {
namespace {

using With = wire::Synchronise::With;

cudaError_t createStream(const char* function, cudaStream_t* stream, unsigned flags, int priority) {
  if (stream == nullptr) return noted(cudaErrorInvalidValue);
  Size id = 0;
  const bool blocking = (flags & cudaStreamNonBlocking) == 0;
  if (const cudaError_t error = ask(function, wire::CreateStream{blocking}, &id)) return error;
  auto* made = makeHandle<CUstream_st>();
  *made = {id, flags, priority};
  return give(stream, made);
}

/// Spoils the captures that a call would have to wait for, and returns whether there are any.
bool spoilCaptures(bool onlyBlocking) {
  const Lock lock = lockTables();
  bool any = false;
  for (const CUstream_st* stream : alive<CUstream_st>()) {
    if (stream->capture == nullptr || (onlyBlocking && stream->flags != cudaStreamDefault))
      continue;
    any = stream->capture->spoilt = true;
  }
  return any;
}

cudaError_t failInCapture(const char* function) {
  return failed(function, cudaErrorStreamCaptureUnsupported,
                "nothing can be waited for while it is being captured into a graph");
}

cudaError_t waitForStream(const char* function, cudaStream_t handle, bool polls = false) {
  const CUstream_st* stream = streamOf(function, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (stream->capture == nullptr)
    return ask(function, wire::Synchronise{With::Stream, 0, polls}, nullptr, stream->id);
  stream->capture->spoilt = true;
  return failInCapture(function);
}

cudaError_t checkEvent(const char* function, cudaEvent_t event) {
  if (isAlive(event)) return cudaSuccess;
  return failed(function, cudaErrorInvalidResourceHandle,
                "the event was never created, or is destroyed");
}

cudaError_t waitForEvent(const char* function, cudaEvent_t event, bool polls = false) {
  if (const cudaError_t error = checkEvent(function, event)) return error;
  return ask(function, wire::Synchronise{With::Event, addressOf(event), polls});
}

}  // namespace

cudaStream_t streamOf(const char* function, cudaStream_t handle) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  if (handle == nullptr) handle = cudaStreamPerThread;
#endif
  if (handle == nullptr || handle == cudaStreamLegacy) return &lasting<CUstream_st>();
  if (handle == cudaStreamPerThread) {
    thread_local cudaStream_t own = nullptr;
    if (own == nullptr) createStream(function, &own, cudaStreamDefault, 0);
    return own != nullptr ? own : &lasting<CUstream_st>();
  }
  if (isAlive(handle)) return handle;
  failed(function, cudaErrorInvalidResourceHandle, "the stream was never created, or is destroyed");
  return nullptr;
}

bool isCapturing(cudaStream_t handle) {
  const CUstream_st* stream = streamOf("cudaStreamIsCapturing", handle);
  return stream != nullptr && stream->capture != nullptr;
}

cudaError_t submit(const char* function, cudaStream_t handle, const Operation& operation) {
  cudaStream_t stream = streamOf(function, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (stream->capture != nullptr) {
    stream->tail = {stream->capture->add(operation, stream->tail)};
    return cudaSuccess;
  }
  if (stream->id == 0 && spoilCaptures(true))
    return failed(function, cudaErrorStreamCaptureImplicit,
                  "it uses the default stream while another is being captured into a graph");
  return perform(operation, stream->id);
}

Operation eventOperation(const char* function, cudaGraphNodeType type, cudaEvent_t event) {
  if (type == cudaGraphNodeTypeWaitEvent)
    return operationOf(type, function, wire::WaitForEvent{addressOf(event)});
  event->recorded = true;
  return operationOf(type, function, wire::RecordEvent{addressOf(event)});
}

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return createStream(__func__, stream, 0, 0); }

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return createStream(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return createStream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroyHandle(__func__, stream); }

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned* flags) {
  const CUstream_st* stream = streamOf(__func__, handle);
  return stream == nullptr ? cudaErrorInvalidResourceHandle : give(flags, stream->flags);
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int* priority) {
  const CUstream_st* stream = streamOf(__func__, handle);
  return stream == nullptr ? cudaErrorInvalidResourceHandle : give(priority, stream->priority);
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  const CUstream_st* stream = streamOf(__func__, handle);
  return stream == nullptr ? cudaErrorInvalidResourceHandle : give(id, stream->id + 1);
}

/// A stream's attributes only tune caches and scheduling.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID /*attribute*/,
                                   const cudaLaunchAttributeValue* /*value*/) {
  return streamOf(__func__, stream) == nullptr ? cudaErrorInvalidResourceHandle : cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return waitForStream(__func__, stream); }

cudaError_t cudaStreamQuery(cudaStream_t stream) { return waitForStream(__func__, stream, true); }

cudaError_t cudaDeviceSynchronize() {
  if (spoilCaptures(false)) return failInCapture(__func__);
  return ask(__func__, wire::Synchronise{With::Device});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return submit(__func__, stream, {cudaGraphNodeTypeHost, {}, {function, data}});
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t function, void* data,
                                  unsigned /*flags*/) {
  const cudaError_t status = waitForStream(__func__, stream);
  if (status == cudaErrorInvalidResourceHandle || status == cudaErrorStreamCaptureUnsupported)
    return status;
  function(stream, status, data);
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, cudaStreamCaptureMode /*mode*/) {
  cudaStream_t stream = streamOf(__func__, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (stream->id == 0)
    return failed(__func__, cudaErrorStreamCaptureUnsupported,
                  "the default stream cannot be captured");
  if (stream->capture != nullptr)
    return failed(__func__, cudaErrorIllegalState, "the stream is being captured already");
  stream->capture = makeHandle<CUgraph_st>();
  stream->tail.clear();
  return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t* graph) {
  const CUstream_st* stream = streamOf(__func__, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  cudaGraph_t made = stream->capture;
  if (made == nullptr)
    return failed(__func__, cudaErrorIllegalState, "the stream is not being captured");
  {
    const Lock lock = lockTables();
    for (CUstream_st* joined : alive<CUstream_st>())
      if (joined->capture == made) joined->capture = nullptr;
    for (CUevent_st* event : alive<CUevent_st>())
      if (event->capture == made) event->capture = nullptr;
  }
  if (!made->spoilt) return give(graph, made);
  give(graph, nullptr);
  return noted(cudaErrorStreamCaptureInvalidated);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return give(status,
              isCapturing(stream) ? cudaStreamCaptureStatusActive : cudaStreamCaptureStatusNone);
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  thread_local cudaStreamCaptureMode own = cudaStreamCaptureModeGlobal;
  std::swap(own, *mode);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  auto* made = makeHandle<CUevent_st>();
  made->flags = flags;
  return give(event, made);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, 0); }

cudaError_t cudaEventDestroy(cudaEvent_t event) { return destroyHandle(__func__, event); }

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t handle, unsigned flags) {
  const char* function = "cudaEventRecord";
  if (const cudaError_t error = checkEvent(function, event)) return error;
  const CUstream_st* stream = streamOf(function, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  // In a capture it only marks a place for other streams to branch from.
  event->capture = (flags & cudaEventRecordExternal) == 0 ? stream->capture : nullptr;
  event->tail = stream->tail;
  if (event->capture != nullptr) return cudaSuccess;
  return submit(function, handle, eventOperation(function, cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned /*flags*/) {
  if (const cudaError_t error = checkEvent(__func__, event)) return error;
  if (event->capture == nullptr)
    return submit(__func__, handle, eventOperation(__func__, cudaGraphNodeTypeWaitEvent, event));
  cudaStream_t stream = streamOf(__func__, handle);
  if (stream == nullptr) return cudaErrorInvalidResourceHandle;
  if (stream->capture == nullptr) stream->tail.clear();
  stream->capture = event->capture;
  for (cudaGraphNode_t node : event->tail)
    if (std::count(stream->tail.begin(), stream->tail.end(), node) == 0)
      stream->tail.push_back(node);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) { return waitForEvent(__func__, event); }

cudaError_t cudaEventQuery(cudaEvent_t event) { return waitForEvent(__func__, event, true); }

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  for (cudaEvent_t event : {start, end}) {
    if (const cudaError_t error = checkEvent(__func__, event)) return error;
    if (!event->recorded || (event->flags & cudaEventDisableTiming) != 0)
      return failed(__func__, cudaErrorInvalidResourceHandle,
                    "one of the events was never recorded, or was made without timing");
  }
  return ask(__func__, wire::ElapsedTime{addressOf(start), addressOf(end)}, milliseconds);
}
}

}  // namespace kernelpad_runtime
