#include "resources/tracer/call_report.h"

#include <atomic>

#include "resources/tracer/call_stack.h"

namespace kernelpad_tracer {
namespace {

std::atomic<bool> graphsExpected{false};

}  // namespace

CallReport::CallReport(std::string_view function, int error, std::uint32_t correlation,
                       Size start) {
  record.end = libraries().now();
  record.start = start != 0 ? start : record.end;
  record.error = error;
  record.correlation = correlation;
  record.request.call = wire::Call::Complain;
  function.copy(record.request.function.data(), record.request.function.size() - 1);
}

void CallReport::add(const records::Target& target) {
  more += viewOf(target);
  ++record.targets;
}

void CallReport::send(const std::optional<wire::Frames>& frames) {
  record.request.frames = frames ? *frames : callerFrames();
  record.byLibrary = !frames && passesThroughLibrary(record.request.frames);
  if (record.error != 0) {
    const char* words = nullptr;
    if (libraries().errorWords(static_cast<CUresult>(record.error), &words) == CUDA_SUCCESS)
      more += words;
  }
  Outlet::own().add(record, more);
  if (record.error != 0) Outlet::own().flush();
}

bool isRecordingGraph(CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  // The legacy stream cannot record, so a null one that does is the thread's own.
  if (graphsExpected)
    libraries().isCapturing(stream != nullptr ? stream : CU_STREAM_PER_THREAD, &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

void expectGraphs() { graphsExpected = true; }

}  // namespace kernelpad_tracer
