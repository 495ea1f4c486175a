#include "core/engine/runtime/program_launches.h"

#include <QThread>

#include "core/base/units.h"
#include "core/engine/execute/launch_check.h"
#include "core/engine/runtime/capture_refusals.h"
#include "core/engine/runtime/launch_capture.h"
#include "core/engine/sim/launch/reached_regions.h"
#include "core/hardware/sim_info.h"

namespace kernelpad::runtime {
namespace {

double threadsOf(const Launch& launch) {
  return static_cast<double>(launch.grid.volume()) * static_cast<double>(launch.block.volume());
}

Launch launchOf(const wire::Launch& request, const ProgramKernel& kernel,
                const QByteArray& arguments) {
  Launch launch{
      .module = kernel.module,
      .symbol = kernel.symbol,
      .grid = extentOf(request.grid),
      .block = extentOf(request.block),
      .dynamicSharedBytes = static_cast<quint32>(request.sharedBytes),
      .stackBytes = static_cast<qint64>(std::min(request.stackBytes, sim::layout::kMostStackBytes)),
      .cooperative = request.cooperative != 0};
  if (request.cluster[0] != 0) launch.cluster = extentOf(request.cluster);
  if (kernel.code->refusal) return launch;
  qsizetype at = 0;
  for (const auto& parameter : kernel.code->entry->parameters) {
    launch.arguments.append(
        {Argument::Type::Struct, arguments.mid(at, static_cast<qsizetype>(parameter.bytes))});
    at += static_cast<qsizetype>(parameter.bytes);
  }
  return launch;
}

std::span<quint8> statesOf(const sim::GlobalMemory& memory, const DeviceSpan& span) {
  const sim::Region& region = *memory.near(span.address);
  return {&region.states[span.address - region.base], static_cast<size_t>(span.bytes)};
}

/// Undoes hideUnordered().
void uncover(const sim::GlobalMemory& memory, const std::vector<DeviceSpan>& hidden) {
  for (const DeviceSpan& span : hidden)
    std::ranges::replace(statesOf(memory, span), quint8{sim::InFlight}, quint8{sim::Written});
}

void markAsWritten(const sim::GlobalMemory& memory, const std::vector<DeviceSpan>& spans) {
  for (const DeviceSpan& span : spans) std::ranges::fill(statesOf(memory, span), sim::Written);
}

/// The first check that fails gives the code, so each is made with the later ones out of the way.
wire::Error errorOfRefused(Launch launch, const KernelLimits& limits) {
  const DeviceInfo device = simulatorInfo();
  const auto passes = [&](const KernelLimits& own) {
    return checkLaunch(launch, own, device).has_value();
  };
  if (std::exchange(launch.cooperative, false) && passes(limits))
    return wire::Error::CooperativeTooLarge;
  launch.cluster.reset();
  KernelLimits plain = limits;
  plain.requiredCluster.reset();
  plain.needsCluster = false;
  if (passes(plain)) return wire::Error::InvalidClusterSize;
  launch.dynamicSharedBytes = 0;
  return passes({device.limits.threadsPerBlock}) ? wire::Error::InvalidValue
                                                 : wire::Error::InvalidConfiguration;
}

}  // namespace

ProgramLaunches::ProgramLaunches(const ProgramRun& run, const RuntimeParts& parts,
                                 std::function<void()> onProgress)
    : run_(run),
      parts_(parts),
      onProgress_(std::move(onProgress)),
      hostThreads_(std::max(1, QThread::idealThreadCount())) {}

wire::Error ProgramLaunches::refuse(const Caller& caller, const wire::Launch& request,
                                    const Launch& launch, const ProgramKernel& kernel) {
  const QString why =
      FailedLaunches::whyRefused(launch, kernel.limits, request.mostSharedBytes, simulatorInfo());
  if (why.isEmpty()) return wire::Error::None;
  failed_.add(caller, kernel.bareName, why, request.returnsError);
  return checkLaunch(launch, kernel.limits, simulatorInfo())
             ? wire::Error::InvalidValue
             : errorOfRefused(launch, kernel.limits);
}

wire::Error ProgramLaunches::launch(const Caller& caller, const wire::Launch& request,
                                    const QByteArray& arguments) {
  const ProgramKernel* kernel = parts_.kernels.at(request.kernel);
  if (kernel == nullptr) return wire::Error::InvalidFunction;
  Launch launch = launchOf(request, *kernel, arguments);
  if (const wire::Error error = refuse(caller, request, launch, *kernel);
      error != wire::Error::None)
    return error;
  parts_.log.add({.kind = ProgramEvent::Kind::Launch,
                  .name = kernel->name,
                  .stream = caller.stream,
                  .grid = launch.grid,
                  .block = launch.block,
                  .number = ++counts_[kernel->name]},
                 caller);
  // After a fault a GPU runs nothing more, although the host may not know of it yet.
  if (failure_ != wire::Error::None) return wire::Error::None;
  const std::optional<LaunchChoice>& chosen = run_.settings.capture;
  const bool captures =
      chosen && chosen->names(kernel->name, kernel->bareName) && ++chosenCount_ == chosen->number;
  heapBytes_ = request.heapBytes;
  launch.allowedRaces = run_.executable.allowedRaces;
  launch.views = parts_.views.images() + lentViews_;
  parts_.kernels.finishReset();
  simulate({caller, launch, kernel->bareName, kernel->file}, *kernel,
           bytesOf(std::array{request.kernel, request.sharedBytes, request.stackBytes,
                              wire::Size{request.cooperative}, parts_.views.generation()}) +
               bytesOf(request.grid) + bytesOf(request.block) + bytesOf(request.cluster) +
               arguments,
           captures);
  return wire::Error::None;
}

std::vector<DeviceSpan> ProgramLaunches::hideUnordered(const Regions& read, wire::Size stream) {
  std::vector<DeviceSpan> hidden;
  for (const sim::Region* region : read) {
    const ProgramBuffer* buffer = parts_.memory.near(region->base);
    if (buffer == nullptr || buffer->freed) continue;
    for (const UnfinishedWrites::Write* write : parts_.unfinished.unorderedWith(*buffer, stream)) {
      for (const DeviceSpan& span : write->spans) {
        std::ranges::replace(statesOf(parts_.memory.simulated(), span), quint8{sim::Written},
                             quint8{sim::InFlight});
        hidden.push_back(span);
      }
    }
  }
  return hidden;
}

sim::GridOutcome ProgramLaunches::runInTime(const FaultedLaunch& launch, const sim::Plan& plan) {
  const auto start = sim::Pace::Clock::now();
  const double threads = threadsOf(launch.launch);
  // Until a block has finished, each turn of the host's threads takes at least as long as this one.
  const double turns =
      launch.launch.cooperative || launch.launch.cluster
          ? 1
          : std::ceil(static_cast<double>(plan.blockCount()) / QThread::idealThreadCount());
  double estimate = 0;
  const Pacing pacing{[&](double share) {
                        const double spent = sim::Pace::secondsSince(start);
                        estimate = share > 0 ? spent / share : spent * turns;
                        parts_.budget.followLaunch(launch.caller, threads, spent, estimate,
                                                   share > 0);
                        onProgress_();
                      },
                      parts_.budget.secondsLeft(), TimeBudget::kClearlyOver};
  sim::Pace pace(pacing, 1);
  sim::GridOutcome outcome = sim::runGrid(plan, pace, hostThreads_);
  const auto late = std::ranges::find_if(outcome.faults, &Fault::tooLarge);
  if (late == outcome.faults.end()) return outcome;
  ProgramFault fault = faultInKernel(*late, launch);
  fault.kind = Mistake::TooLarge;
  estimate = std::max(estimate, pacing.limitSeconds);
  if (!late->line && !late->inHeader) {
    fault.otherPlace.reset();
    fault.message = QString(
                        "The program is too large for the simulator. This launch would take "
                        "about %1, and %2 of the time limit was left.")
                        .arg(units::seconds(estimate), units::seconds(pacing.limitSeconds));
  }
  parts_.budget.refuseLaunch(launch.caller, fault, threads, estimate);
}

void ProgramLaunches::simulate(const FaultedLaunch& launch, const ProgramKernel& kernel,
                               QByteArray identity, bool captures) {
  const Caller& caller = launch.caller;
  const auto giveUp = [&](ProgramFault fault) {
    fault.kind = Mistake::Unsupported;
    parts_.log.add(fault);
    throw EndOfProgram{};
  };
  Attempt<sim::Plan> plan = kernel.module->plan(launch.launch, true);
  if (!plan) giveUp(faultInKernel(plan.error(), launch));
  plan->inProgram = plan->notesWrites = true;
  if (plan->heap != nullptr) plan->heap->heap->setLimit(heapBytes_);
  Regions read = sim::regionsReached(kernel.code->pointers.read, launch.launch, *plan);
  for (const auto& [symbol, variable] : kernel.module->variables())
    if (sim::layout::holdsConstants(variable->region().slot)) read.push_back(&variable->region());
  // The simulator has only a copy of registered memory.
  for (const sim::Region* region : read) {
    if (region->base < wire::kFirstDeviceAddress && !wire::isInArena(region->base))
      parts_.link.read(region->base, 0, region->data.data(), 0, region->bytes, 1);
  }
  std::optional<CapturedLaunch> captured;
  if (captures) {
    auto inputs = captureInputs(launch.launch, *plan, kernel.names, parts_.memory);
    if (!inputs) giveUp({.message = not_captured::sentence(inputs.error()), .place = caller.place});
    captured = std::move(*inputs);
    captured->file = kernel.file;
  }

  const StreamOrder::Ticket ticket = parts_.order.enqueue(caller.stream);
  const std::vector<DeviceSpan> hidden = hideUnordered(read, caller.stream);
  if (listener_ && !listener_(launch.launch, kernel.name, kernel.file)) throw EndOfProgram{};
  const auto start = sim::Pace::Clock::now();
  const auto run = [&] { return runInTime(launch, *plan); };
  // What a kernel's malloc gives depends on more than the bytes of the heap.
  const sim::GridOutcome outcome = kernel.names.contains("malloc") || kernel.names.contains("free")
                                       ? run()
                                       : repeated_.run(identity, *plan, read, run);
  uncover(*plan->memory, hidden);
  keepOutput(caller, outcome.output);
  for (const Fault& fault : outcome.faults) {
    if (fault.kind == Fault::Kind::Unsupported || fault.machine)
      giveUp(faultInKernel(fault, launch));
    // What it made of those bytes would otherwise be reported again, as never written.
    if (reportKernelFault(fault, launch, parts_.link, parts_.log, parts_.memory, parts_.unfinished))
      markAsWritten(*plan->memory, outcome.written);
    // The last error is the one that ended it.
    if (!outcome.complete && !fault.warning) failure_ = errorAfter(fault);
    // On a GPU, the program would now hang.
    if (fault.timeout) throw EndOfProgram{};
  }
  if (captured) {
    // One that faults is worth having too, but leaves nothing to expect.
    if (outcome.complete) captureOutputs(*captured, outcome.written, parts_.memory);
    parts_.log.update.captured = std::move(captured);
    throw EndOfProgram{};
  }
  noteWrites(caller, outcome.written, ticket, kernel.talksToHost);
  parts_.budget.addLaunch(caller, threadsOf(launch.launch), sim::Pace::secondsSince(start));
}

void ProgramLaunches::keepOutput(const Caller& caller, const QByteArray& output) {
  constexpr qsizetype kMostWaitingBytes = 8 * kMostOutputBytes;
  if (output.isEmpty()) return;
  if (!firstPrinter_) firstPrinter_ = caller;
  const bool hasRoom = output_.size() < kMostWaitingBytes;
  if (hasRoom) output_ += output;
  if (hasRoom && output.size() <= kMostOutputBytes) return;
  parts_.log.add(
      Mistake::LostOutput, caller,
      QString(
          "The simulator keeps only the first %1 that a launch prints, and %2 between two waits.")
          .arg(units::bytes(kMostOutputBytes), units::bytes(kMostWaitingBytes)),
      {}, Severity::Warning);
}

void ProgramLaunches::noteWrites(const Caller& caller, const std::vector<DeviceSpan>& written,
                                 StreamOrder::Ticket ticket, bool talksToHost) {
  for (auto first = written.begin(); first != written.end();) {
    const ProgramBuffer* buffer = parts_.memory.near(first->address);
    if (buffer == nullptr) {
      ++first;
      continue;
    }
    const auto end = std::find_if(first, written.end(), [&](const DeviceSpan& span) {
      return !buffer->holds(span.address, 1);
    });
    for (auto span = first; buffer->kind == wire::Memory::Registered && span != end; ++span)
      parts_.link.write(span->address, 0, &buffer->region->data[span->address - buffer->address], 0,
                        span->bytes, 1);
    if (parts_.unfinished.watches(*buffer) && (buffer->isOnDevice() || !talksToHost))
      parts_.unfinished.add(*buffer, {ticket, "the launch", caller.place, {first, end}});
    first = end;
  }
}

void ProgramLaunches::flushOutput() {
  firstPrinter_.reset();
  parts_.link.print(std::exchange(output_, {}));
}

void ProgramLaunches::reportWhatWasMissed() {
  failed_.reportUnchecked();
  if (firstPrinter_)
    parts_.log.add(Mistake::LostOutput, *firstPrinter_,
                   "What this launch prints never appears, because the program ends without "
                   "waiting for it. Call cudaDeviceSynchronize() after the launch.",
                   {}, Severity::Warning);
}

}  // namespace kernelpad::runtime
