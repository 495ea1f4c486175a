#include "core/engine/gpu/timed_work.h"

#include <QScopeGuard>

namespace kernelpad {
namespace {

constexpr qsizetype kMostCommandsInPart = 256;

}  // namespace

TimedWork::~TimedWork() {
  if (graph_ != nullptr) context_.api().graphExecDestroy(graph_);
}

Attempt<void> TimedWork::prepare() {
  if (!workload_.graph) return {};
  const cuda::Driver& api = context_.api();
  if (api.graphInstantiate == nullptr)
    return fault(Fault::Kind::Unsupported, "A graph needs a driver for CUDA 11.4 or later.");
  CUstream stream = nullptr;
  CUgraph captured = nullptr;
  const auto release = qScopeGuard([&] {
    if (captured != nullptr) api.graphDestroy(captured);
    if (stream != nullptr) api.streamDestroy(stream);
  });
  KERNELPAD_TRY(context_.check(api.streamCreate(&stream, CU_STREAM_NON_BLOCKING)));
  KERNELPAD_TRY(context_.check(api.streamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED)));
  const Attempt<void> queued = enqueue(schedule_.commands, stream);
  const int ended = api.streamEndCapture(stream, &captured);
  KERNELPAD_TRY(queued);
  KERNELPAD_TRY(context_.check(ended));
  KERNELPAD_TRY(context_.check(api.graphInstantiate(&graph_, captured, 0)));
  // Else its first launch would do that, within the timed span.
  return context_.check(api.graphUpload(graph_, nullptr));
}

qsizetype TimedWork::parts() const {
  return graph_ != nullptr ? 1 : (std::ssize(schedule_.commands) - 1) / kMostCommandsInPart + 1;
}

Attempt<void> TimedWork::enqueuePart(qsizetype part) const {
  if (graph_ != nullptr) return context_.check(context_.api().graphLaunch(graph_, nullptr));
  const auto rest = std::span(schedule_.commands).subspan(part * kMostCommandsInPart);
  return enqueue(rest.first(std::min<size_t>(rest.size(), kMostCommandsInPart)));
}

Attempt<void> TimedWork::enqueueWhole() const {
  return graph_ != nullptr ? enqueuePart(0) : enqueue(schedule_.commands);
}

}  // namespace kernelpad
