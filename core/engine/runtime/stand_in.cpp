#include "core/engine/runtime/stand_in.h"

#include "core/engine/runtime/host_crash.h"

namespace kernelpad::runtime {
namespace {

/// The others work even after a kernel has faulted.
bool needsDevice(wire::Call call) {
  using enum wire::Call;
  return call != Describe && call != Reset && call != Complain && call != Touch &&
         call != CheckedLaunch && call != FindKernel && call != Inspect;
}

}  // namespace

StandIn::StandIn(const ProgramSurroundings& around, sim::GlobalMemory* lent)
    : run_(around.run),
      log_(around.log),
      memory_(link_, log_, lent),
      kernels_(run_.executable, memory_),
      views_(log_, memory_),
      unfinished_(link_, log_, order_),
      transfers_(link_, log_, memory_, order_, unfinished_),
      budget_(log_, around.deadline, run_.settings.timeLimitSeconds),
      launches_(run_, {link_, log_, memory_, kernels_, views_, order_, unfinished_, budget_},
                around.onProgress) {
  clock_.start();
}

Result<void> StandIn::prepare(ProcessOrder& order) {
  KERNELPAD_TRY(link_.open());
  order.descriptors = link_.programsDescriptors();
  return {};
}

void StandIn::started() {
  link_.closeProgramsEnd();
  // Meanwhile the program starts up. Its first call waits.
  if (const Attempt<void> loaded = kernels_.load(); !loaded) {
    log_.add({loaded.error().tooLarge ? Mistake::TooLarge : Mistake::Unsupported, Severity::Error,
              loaded.error().message});
    throw EndOfProgram{};
  }
}

void StandIn::serve() {
  const std::optional<wire::Request> request = link_.receive();
  serving_ = request.has_value();
  if (request) answer(*request);
}

template <class Body, class... Others>
void StandIn::dispatch(const wire::Request& request, Reply& reply) {
  if (request.call != Body::kCall) {
    if constexpr (sizeof...(Others) > 0) dispatch<Others...>(request, reply);
  } else if constexpr (std::is_same_v<typename Body::Result, wire::Nothing>) {
    reply.error = handle(bodyOf<Body>(request));
  } else {
    typename Body::Result result{};
    reply.error = handle(bodyOf<Body>(request), result);
    std::memcpy(reply.result.data(), &result, sizeof result);
  }
}

void StandIn::answer(const wire::Request& request) {
  if (request.call == wire::Call::Crash) {
    explainCrash(request, {});
    return;
  }
  caller_ = log_.callerOf(request);
  staged_ = link_.staged(request);
  stagedAnswer_.clear();
  Reply reply{wire::Error::InvalidHandle};
  try {
    using namespace wire;
    if (sticky_ != Error::None && needsDevice(request.call)) {
      reply.error = sticky_;
    } else if (order_.exists(request.stream)) {
      dispatch<Describe, FindKernel, FindVariable, wire::Occupancy, Allocate, Free, Inspect, Copy,
               Fill, wire::Launch, CheckedLaunch, CreateStream, RecordEvent, WaitForEvent,
               Synchronise, ElapsedTime, MakeImage, DestroyImage, MakeTensorMap, Reset, Complain,
               Touch>(request, reply);
    }
  } catch (const CrashInCall& crash) {
    explainCrash(crash.report, caller_.function);
    return;
  }
  link_.answer({.error = reply.error, .result = reply.result}, stagedAnswer_);
}

void StandIn::explainCrash(const wire::Request& report, const QString& call) {
  explainedEnding_ = true;
  reportCrash(report, call, run_.settings.timeLimitSeconds, log_, memory_);
}

void StandIn::reportAtExit(int exitCode) {
  launches_.reportWhatWasMissed();
  // A program that gives up need not tidy up.
  if (exitCode == 0 && !log_.hasErrors()) memory_.reportLeaks();
}

wire::Error StandIn::afterWait(bool flushes) {
  unfinished_.dropFinished();
  if (flushes) launches_.flushOutput();
  return sticky_ = launches_.failure();
}

wire::Error StandIn::finish(const Transfers::Outcome& outcome) {
  if (!outcome.waits) return outcome.error;
  order_.hostWaitsForStream(caller_.stream);
  return afterWait();
}

wire::Error StandIn::handle(const wire::Describe& /*request*/, wire::DeviceFacts& facts) {
  facts = kernels_.device();
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::FindKernel& request, wire::KernelFacts& facts) {
  return kernels_.find(request, staged_, facts, stagedAnswer_);
}

wire::Error StandIn::handle(const wire::FindVariable& request, wire::Span& span) {
  return kernels_.find(request, staged_, span);
}

wire::Error StandIn::handle(const wire::Occupancy& request, int& blocks) {
  return kernels_.occupancy(request, blocks);
}

wire::Error StandIn::handle(const wire::Allocate& request, wire::Address& address) {
  return memory_.allocate(caller_, request, address);
}

wire::Error StandIn::handle(const wire::Free& request) {
  if (request.waits && request.address != 0) {
    order_.hostWaitsForDevice();
    if (const wire::Error error = afterWait(); error != wire::Error::None) return error;
  }
  const ProgramBuffer* buffer = memory_.near(request.address);
  if (buffer != nullptr && buffer->address == request.address && buffer->isOnDevice())
    unfinished_.dropAll(*buffer);
  return memory_.free(caller_, request);
}

wire::Error StandIn::handle(const wire::Inspect& request, wire::Memory& kind) {
  const ProgramBuffer* buffer = memory_.near(request.address);
  const bool live = buffer != nullptr && !buffer->freed && buffer->holds(request.address, 1);
  kind = live ? buffer->kind : wire::Memory::Pageable;
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::Copy& request) {
  // The results of a launch that faulted never reach the host.
  if (launches_.failure() != wire::Error::None)
    return finish({wire::Error::None, !request.asynchronous});
  return finish(transfers_.copy(caller_, request));
}

wire::Error StandIn::handle(const wire::Fill& request) {
  return finish(transfers_.fill(caller_, request));
}

wire::Error StandIn::handle(const wire::Launch& request) {
  return launches_.launch(caller_, request, staged_);
}

wire::Error StandIn::handle(const wire::CheckedLaunch& /*request*/) {
  launches_.markChecked();
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::CreateStream& request, wire::Size& stream) {
  stream = order_.createStream(request.blocking);
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::RecordEvent& request) {
  order_.recordEvent(caller_.stream, request.event);
  eventTimes_[request.event] = clock_.nsecsElapsed();
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::WaitForEvent& request) {
  order_.waitForEvent(caller_.stream, request.event);
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::Synchronise& request) {
  using With = wire::Synchronise::With;

  if (request.with == With::Stream) {
    order_.hostWaitsForStream(caller_.stream);
  } else if (request.with == With::Event) {
    order_.hostWaitsForEvent(request.event);

  } else {
    order_.hostWaitsForDevice();
  }
  log_.add(waitFor(request.with, static_cast<qint64>(caller_.stream)), caller_);
  return afterWait(!request.polls);
}

wire::Error StandIn::handle(const wire::ElapsedTime& request, float& milliseconds) {
  milliseconds = static_cast<float>(eventTimes_[request.end] - eventTimes_[request.start]) / 1e6F;
  if (!std::exchange(toldOfTimes_, true))
    log_.add(Mistake::Times, caller_,
             "This time means nothing in the simulator. It is how long the simulating took, and "
             "any rate that is worked out from it says nothing of a GPU.",
             {}, Severity::Note);
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::MakeImage& request, wire::Size& object) {
  return views_.makeImage(caller_, request, object);
}

wire::Error StandIn::handle(const wire::DestroyImage& request) {
  return views_.destroyImage(caller_, request.object);
}

wire::Error StandIn::handle(const wire::MakeTensorMap& request, wire::TensorMapBytes& bytes) {
  return views_.makeTensorMap(caller_, request, bytes);
}

wire::Error StandIn::handle(const wire::Reset& /*request*/) {
  order_.hostWaitsForDevice();
  launches_.reset();
  afterWait();
  views_.destroyAll();
  memory_.freeAll(caller_);
  kernels_.resetVariables();
  return wire::Error::None;
}

wire::Error StandIn::handle(const wire::Complain& request) {
  const QString text = QString::fromUtf8(staged_.left(500));
  using Kind = wire::Complain::Kind;
  if (request.kind == Kind::Mistake || request.kind == Kind::ReversedCopy)
    log_.add(request.kind == Kind::Mistake ? Mistake::FailedCall : Mistake::ReversedCopy, caller_,
             caller_.function + " failed, because " + text + '.');
  if (request.kind == Kind::Failure) log_.refuse(caller_, wire::Error::None, text);
  if (request.kind != Kind::Unsupported) return wire::Error::None;
  log_.add(Mistake::Unsupported, caller_,
           QString("The simulator cannot give %1 what it asks for: %2. Run the program on a GPU.")
               .arg(caller_.function, text));
  throw EndOfProgram{};
}

wire::Error StandIn::handle(const wire::Touch& request, wire::Touched& outcome) {
  const wire::Span& span = request.span;
  const ProgramBuffer* buffer = memory_.near(span.address);
  outcome = wire::Touched::Refused;
  if (buffer == nullptr || buffer->freed) return wire::Error::None;
  const wire::Size page = ProgramLink::pageBytes();
  const wire::Address end = buffer->address + (buffer->bytes + page - 1) / page * page;
  if (span.address >= end) return wire::Error::None;
  outcome = unfinished_.onHostAccess(caller_, *buffer,
                                     {span.address, std::min(span.bytes, end - span.address)})
                ? wire::Touched::OpenForOneStep
                : wire::Touched::Open;
  return wire::Error::None;
}

}  // namespace kernelpad::runtime
