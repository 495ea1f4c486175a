#include "core/engine/runtime/program_log.h"

#include <QFileInfo>

namespace kernelpad::runtime {

ProgramEvent waitFor(wire::Synchronise::With what, qint64 stream) {
  using With = wire::Synchronise::With;
  QString name = what == With::Event ? "an event" : "the device";
  if (what == With::Stream)
    name = stream == 0 ? "the default stream" : QString("stream %1").arg(stream);
  return {.kind = ProgramEvent::Kind::Wait, .name = name};
}

ProgramLog::ProgramLog(const Executable& executable) : executable_(executable) {}

Caller ProgramLog::callerOf(const wire::Request& request) {
  Caller caller{QString::fromLatin1(request.function.data()), {}, nullptr, request.stream};
  for (const wire::Address frame : request.frames) {
    const std::optional<CodePlace> place = placeOf(frame);
    if (!place || place == caller.place) continue;
    if (caller.place) {
      caller.calledFrom = place;
      break;
    }
    caller.place = place;
    caller.site = siteAt(frame, request.call == wire::Call::Launch ? "launch" : caller.function);
    if (const HostCallSite* sized = caller.site != nullptr ? caller.site : siteAt(frame, "library"))
      caller.sizes = sized->sizes;
  }
  if (caller.site != nullptr && caller.site->function == "cudaMallocHost")
    caller.function = caller.site->function;
  if (request.call != wire::Call::Launch) return caller;
  countRounds(request.frames, "launch", caller);
  countRounds(request.graphFrames, "cudaGraphLaunch", caller);
  return caller;
}

void ProgramLog::countRounds(std::span<const wire::Address> frames, const char* function,
                             Caller& caller) {
  bool sure = true;
  for (const wire::Address frame : frames) {
    if (!placeOf(frame)) continue;
    const HostCallSite* site = siteAt(frame, std::exchange(function, "call"));
    if (site == nullptr) site = siteAt(frame, "library");
    if (site == nullptr) break;
    if (sure) caller.rounds = std::min(caller.rounds * site->rounds, HostCallSite::kMostRounds);
    caller.roundCounts += site->roundCounts;
    sure = sure && site->unconditional;
  }
  std::ranges::stable_sort(caller.roundCounts, std::greater(), &SizeConstant::value);
}

const HostCallSite* ProgramLog::siteAt(wire::Address returnAddress, const QString& function) {
  const auto [known, isNew] = sites_.try_emplace({returnAddress, function}, nullptr);
  const std::optional<CodePlace> place = isNew ? placeOf(returnAddress) : std::nullopt;
  if (!place) return known->second;
  std::vector<const HostCallSite*> here;
  for (const HostCallSite& site : executable_.sites) {
    // In C++, cudaMallocHost is a wrapper of cudaHostAlloc.
    const bool same = site.function == function ||
                      (site.function == "cudaMallocHost" && function == "cudaHostAlloc");
    if (same && site.place.line <= place->line && place->line <= site.lastLine &&
        site.place.file == place->file)
      here.push_back(&site);
  }
  // Allocations that share a line are made from left to right. Of other calls, any may come first.
  if (here.size() == 1 || (!here.empty() && function.contains("lloc")))
    known->second = here[matched_[here.front()]++ % here.size()];
  return known->second;
}

QString ProgramLog::onLine(const std::optional<CodePlace>& place,
                           const std::optional<CodePlace>& from) {
  if (!place) return {};
  const QString line = QString(" on line %1").arg(place->line);
  return from && from->file == place->file ? line
                                           : line + " of " + QFileInfo(place->file).fileName();
}

void ProgramLog::add(const ProgramFault& fault) {
  constexpr qsizetype kMostOfASeverity = 20;
  const auto known = std::ranges::find_if(faults_, [&](const ProgramFault& other) {
    return other.kind == fault.kind && other.inKernel == fault.inKernel &&
           other.place == fault.place;
  });
  // The one that ends the program must never be crowded out.
  const bool ends = fault.kind >= Mistake::Crash;
  if (known != faults_.end()) {
    if (known->severity <= fault.severity) return;
    *known = fault;
  } else if (ends || std::ranges::count(faults_, fault.severity, &ProgramFault::severity) <
                         kMostOfASeverity) {
    faults_.append(fault);
  } else {
    return;
  }
  update.faults = faults_;
}

void ProgramLog::add(Mistake kind, const Caller& caller, const QString& message,
                     const std::optional<CodePlace>& otherPlace, Severity severity) {
  // The line of a wrapper or a destructor says little by itself.
  const bool namesCaller = caller.calledFrom && severity == Severity::Error;
  add({kind, severity,
       namesCaller
           ? message + " This function was called" + onLine(caller.calledFrom, caller.place) + '.'
           : message,
       caller.place, otherPlace});
}

wire::Error ProgramLog::refuse(const Caller& caller, wire::Error error, const QString& clause) {
  add(Mistake::FailedCall, caller, caller.function + " failed, because " + clause + '.', {},
      Severity::Warning);
  return error;
}

bool ProgramLog::hasErrors() const {
  return std::ranges::count(faults_, Severity::Error, &ProgramFault::severity) > 0;
}

void ProgramLog::add(ProgramEvent event, const Caller& caller) {
  if (++eventCount_ > Execution::kMostEvents) {
    ++update.eventsLeftOut;
    return;
  }
  event.place = caller.place;
  update.events.append(std::move(event));
}

}  // namespace kernelpad::runtime
