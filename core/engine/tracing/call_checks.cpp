#include "core/engine/tracing/call_checks.h"

#include "core/engine/cuda/status.h"
#include "core/engine/runtime/host_crash.h"

namespace kernelpad::tracing {
namespace {

using runtime::bodyOf;

/// cudaErrorCudartUnloading, which a global object's destructor may get.
constexpr int kRuntimeHasGone = 4;

/// Memory that was allocated unseen may be one of several mappings in a row, so its end is not
/// known.
bool hasKnownBounds(const runtime::TransferEnd& end) {
  return end.buffer == nullptr || !end.buffer->maker.function.isEmpty() ||
         end.buffer->kind == wire::Memory::Variable;
}

}  // namespace

void CallChecks::take(const TracerRecord& record, const RecordStream& stream) {
  call_ = record.as<records::Called>();
  call_.request.function.back() = '\0';
  QByteArrayView rest = record.after<records::Called>();
  targets_.clear();
  for (; targets_.size() < call_.targets &&
         std::cmp_greater_equal(rest.size(), sizeof(records::Target));
       rest = rest.sliced(sizeof(records::Target)))
    targets_.push_back(fromBytes<records::Target>(rest));
  errorWords_ = rest.isEmpty() ? QString("error %1").arg(call_.error) : QString::fromUtf8(rest);
  // A library's call must not be taken for one that is written on the same line.
  const QString function = QString::fromLatin1(call_.request.function.data());
  if (call_.byLibrary != 0) call_.request.function = {};
  caller_ = log_.callerOf(call_.request);
  if (call_.byLibrary != 0) caller_.function = function;
  const bool frees = call_.request.call == wire::Call::Free;
  if (cuda::endsTheContext(call_.error)) {
    suspects_.reportFault(caller_, call_.error, errorWords_);
  } else if (call_.error == kRuntimeHasGone) {
    if (frees) buffers_.free(caller_, bodyOf<wire::Free>(call_.request).address);
  } else if (!failed() || call_.byLibrary == 0) {
    // A library may try something that fails, and then take another way.
    buffers_.learn(targets_, frees);
    if (!dispatch(stream) && failed()) reportFailure();
  }
}

bool CallChecks::dispatch(const RecordStream& stream) {
  const wire::Request& request = call_.request;
  switch (request.call) {
    case wire::Call::Allocate:
      return onAllocate(bodyOf<wire::Allocate>(request));
    case wire::Call::Free:
      return onFree(bodyOf<wire::Free>(request));
    case wire::Call::Copy:
      return onCopy(bodyOf<wire::Copy>(request));
    case wire::Call::Fill:
      return onFill(bodyOf<wire::Fill>(request));
    case wire::Call::Launch: {
      const auto launch = bodyOf<wire::Launch>(request);
      return onLaunch(launch, timeline_.signatureOf(stream.symbol(launch.kernel)));
    }
    case wire::Call::Synchronise:
      onWait(bodyOf<wire::Synchronise>(request));
      return false;
    case wire::Call::CheckedLaunch:
      failedLaunches_.markChecked();
      return true;
    case wire::Call::Reset:
      suspects_.afterWaitFor({});
      buffers_.freeAll(caller_);
      return false;
    case wire::Call::Crash:
      explainedEnding_ = true;
      runtime::reportCrash(request, caller_.function, run_.settings.timeLimitSeconds, log_,
                           buffers_);
      return true;
    default:
      if (failed()) return false;
      if (caller_.function == "cudaGraphLaunch") suspects_.add(caller_, {}, {});
      addCall({});
      return true;
  }
}

void CallChecks::addHostEvent(ProgramEvent event) {
  event.place = caller_.place;
  timeline_.addHostEvent(event, call_.start, call_.end);
}

void CallChecks::addCall(ProgramEvent event) {
  event.place = caller_.place;
  event.stream = timeline_.streamOfHandle(caller_.stream);
  timeline_.addCall(call_.correlation, event, call_.start);
}

bool CallChecks::onAllocate(const wire::Allocate& request) {
  if (static_cast<wire::Error>(call_.error) == wire::Error::MemoryAllocation) {
    log_.refuse(caller_, wire::Error::None,
                GpuBuffers::whyTooLarge(request.bytes) + ", and there is no room for that");
    return true;
  }
  if (!failed() && request.bytes > 0)
    addHostEvent({.kind = ProgramEvent::Kind::Allocate,
                  .name = buffers_.allocate(caller_, request).name,
                  .bytes = request.bytes});
  return false;
}

bool CallChecks::onFree(const wire::Free& request) {
  if (!failed()) {
    if (const std::optional<ProgramBuffer> buffer = buffers_.free(caller_, request.address))
      addHostEvent(
          {.kind = ProgramEvent::Kind::Free, .name = buffer->name, .bytes = buffer->bytes});
    return true;
  }
  const ProgramBuffer* buffer = buffers_.near(request.address);
  auto error = static_cast<wire::Error>(call_.error);
  return (error == wire::Error::InvalidValue || error == wire::Error::NotRegistered) &&
         (buffer == nullptr || !buffer->maker.function.isEmpty()) &&
         buffers_.freedBy(caller_, request, error) == nullptr;
}

bool CallChecks::onCopy(const wire::Copy& request) {
  if (runtime::isEmpty(request.box)) return false;
  const auto [to, from] = transfers_.endsOf(caller_, request);
  const bool isChecked = failed() || (hasKnownBounds(to) && hasKnownBounds(from));
  const bool explained =
      isChecked && transfers_.check(caller_, request, to, from) != wire::Error::None;
  if (failed()) return explained;
  addCall({.kind = ProgramEvent::Kind::Copy,
           .name = from.name + " to " + to.name,
           .bytes = request.box.width * request.box.height});
  if (!request.asynchronous && !to.onDevice) suspects_.afterWaitFor(caller_.stream);
  return true;
}

bool CallChecks::onFill(const wire::Fill& request) {
  if (runtime::isEmpty(request.box)) return false;
  const runtime::TransferEnd to = transfers_.endOf(caller_, request);
  // Some GPUs can reach all of the host's memory.
  const bool isChecked = failed() || (to.buffer != nullptr && hasKnownBounds(to));
  const bool explained = isChecked && transfers_.check(caller_, request, to) != wire::Error::None;
  if (!failed())
    addCall({.kind = ProgramEvent::Kind::Fill, .name = to.name, .bytes = request.box.width});
  return explained;
}

bool CallChecks::onLaunch(const wire::Launch& request, const Signature& kernel) {
  const Launch launch{.grid = runtime::extentOf(request.grid),
                      .block = runtime::extentOf(request.block),
                      .dynamicSharedBytes = static_cast<quint32>(request.sharedBytes)};
  if (!failed()) {
    suspects_.add(caller_, kernel.bareName, targets_);
    addCall({.name = kernel.name,
             .grid = launch.grid,
             .block = launch.block,
             .number = ++launchCounts_[kernel.name]});
    return true;
  }
  const wire::KernelFacts& facts = call_.kernel;
  QString why;
  if (facts.mostThreads > 0)
    why = runtime::FailedLaunches::whyRefused(
        launch, {facts.mostThreads, facts.sharedBytes, facts.registers}, request.mostSharedBytes,
        run_.device);

  failedLaunches_.add(caller_, kernel.bareName,
                      why.isEmpty() ? "The driver says: " + errorWords_ + '.' : why,
                      request.returnsError);
  return true;
}

void CallChecks::onWait(const wire::Synchronise& request) {
  using With = wire::Synchronise::With;
  if (failed()) return;
  addHostEvent(runtime::waitFor(request.with, timeline_.streamOfHandle(caller_.stream)));
  if (request.with == With::Device) suspects_.afterWaitFor({});
  if (request.with == With::Stream) suspects_.afterWaitFor(caller_.stream);
}

void CallChecks::reportFailure() {
  using runtime::Mistake;
  const auto error = static_cast<wire::Error>(call_.error);
  const QString failed = caller_.function + " failed";
  // The driver has no words for the runtime's own codes.
  if (error == wire::Error::InvalidSymbol) {
    log_.add(Mistake::FailedCall, caller_, failed + ", because " + wire::kWhyNoSymbol + '.');
  } else if (error == wire::Error::InvalidValue && caller_.function.contains("Symbol") &&
             targets_.size() == 1 &&
             (targets_[0].readable != 0 || targets_[0].allocation.bytes != 0)) {
    // Its other pointer is sound.
    const QString variable = caller_.argument(caller_.function.contains("From") ? 1 : 0);
    log_.add(Mistake::Overrun, caller_,
             failed + ", because it goes past the end of " +
                 (variable.isEmpty() ? "its variable" : variable) + '.');
  } else if (error == wire::Error::InvalidDirection) {
    log_.add(Mistake::ReversedCopy, caller_,
             failed + ", because it cannot copy in that direction.");
  } else {
    log_.add(Mistake::FailedCall, caller_, failed + ": " + errorWords_ + '.', {},
             runtime::Severity::Warning);
  }
}

void CallChecks::reportAtExit(int exitCode) {
  failedLaunches_.reportUnchecked();
  if (log_.hasErrors()) return;
  if (const ProgramEvent* launch = timeline_.lastUnfinishedLaunch())
    log_.add(
        {runtime::Mistake::LostOutput, runtime::Severity::Warning,
         "The program ends without waiting for this launch, so it never learns of a fault, and "
         "what the kernel prints is lost. Call cudaDeviceSynchronize() after the launch.",
         launch->place});
  if (exitCode == 0) buffers_.reportLeaks();
}

}  // namespace kernelpad::tracing
