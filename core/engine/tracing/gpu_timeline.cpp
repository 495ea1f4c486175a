#include "core/engine/tracing/gpu_timeline.h"

#include <set>

#include "core/engine/runtime/program_log.h"

namespace kernelpad::tracing {
namespace {

using What = records::Worked::What;

constexpr size_t kMostTimed = Execution::kMostEvents;

double microsecondsOf(wire::Size nanoseconds) { return static_cast<double>(nanoseconds) / 1e3; }

wire::Size lengthOf(const records::Worked& work) { return work.end - work.start; }

QString transferName(What what) {
  switch (what) {
    case What::ToDevice:
      return "the host to the device";
    case What::ToHost:
      return "the device to the host";
    case What::WithinHost:
      return "the host to the host";
    case What::WithinDevice:
      return "the device to the device";
    default:
      return "the device's memory";
  }
}

}  // namespace

const Signature& GpuTimeline::signatureOf(const QByteArray& symbol) {
  const auto [known, isNew] = signatures_.try_emplace(symbol);
  if (isNew) known->second = demangleFunction(symbol);
  return known->second;
}

void GpuTimeline::addStream(int process, const records::StreamMade& made) {
  streamsById_[{process, made.stream}] = streamsByHandle_[made.handle] =
      made.handle == 0 ? 0 : ++lastStream_;
}

qint64 GpuTimeline::streamOfHandle(wire::Address handle) {
  // Null, cudaStreamLegacy and cudaStreamPerThread.
  if (handle <= 2) return 0;
  const auto [known, isNew] = streamsByHandle_.try_emplace(handle, lastStream_ + 1);
  if (isNew) ++lastStream_;
  return known->second;
}

qint64 GpuTimeline::streamOfId(int process, quint32 id) {
  const auto [known, isNew] = streamsById_.try_emplace({process, id}, lastStream_ + 1);
  if (isNew) ++lastStream_;
  return known->second;
}

void GpuTimeline::addHostEvent(const ProgramEvent& event, wire::Size start, wire::Size end) {
  if (unwatched_ || hostEvents_.size() > 2 * kMostTimed) return;
  hostEvents_.push_back({event, start});
  hostEvents_.back().event.duration = microsecondsOf(end - start);
  changed_ = true;
}

void GpuTimeline::addCall(quint32 correlation, const ProgramEvent& event, wire::Size start) {
  if (calls_.size() <= 4 * kMostTimed) calls_[correlation] = {event, start};
  changed_ = true;
}

const ProgramEvent* GpuTimeline::call(quint32 correlation) const {
  const auto found = calls_.find(correlation);
  return found != calls_.end() ? &found->second.event : nullptr;
}

void GpuTimeline::addWork(int process, const records::Worked& work, const QByteArray& symbol) {
  work_.push_back({work, process, work.what == What::Kernel ? &signatureOf(symbol) : nullptr});
  if (work_.back().kernel != nullptr) count(work_.back());
  if (work_.size() > 3 * kMostTimed) keepEarliestWork();
  changed_ = true;
}

void GpuTimeline::count(const Work& launch) {
  constexpr size_t kMostInSequence = size_t{4} << 20;
  Total& total = totals_[launch.kernel->name];
  if (total.launches++ == 0 || lengthOf(launch.work) > lengthOf(total.longest.work))
    total.longest = launch;
  total.nanoseconds += lengthOf(launch.work);
  if (launch.work.inGraph != 0) return;
  Sequence& sequence = sequences_[launch.kernel->bareName];
  if (sequence.correlations.empty()) sequence.process = launch.process;
  if (sequence.process != launch.process || sequence.correlations.size() == kMostInSequence)
    sequence.unknown = true;
  if (!sequence.unknown) sequence.correlations.push_back(launch.work.correlation);
}

void GpuTimeline::keepEarliestWork() {
  if (work_.size() <= kMostTimed) return;
  std::ranges::nth_element(work_, work_.begin() + kMostTimed, {},
                           [](const Work& each) { return each.work.start; });
  leftOut_ += static_cast<qint64>(work_.size() - kMostTimed);
  work_.resize(kMostTimed);
}

void GpuTimeline::stopWatching() { unwatched_ = changed_ = true; }

GpuTimeline::Timed GpuTimeline::eventOf(const Work& done) {
  const records::Worked& work = done.work;
  ProgramEvent event{.stream = streamOfId(done.process, work.stream),
                     .duration = microsecondsOf(lengthOf(work))};
  if (done.kernel != nullptr) {
    event.name = done.kernel->name;
    event.grid = runtime::extentOf(work.grid);
    event.block = runtime::extentOf(work.block);
  } else {
    event.kind = work.what == What::Fill ? ProgramEvent::Kind::Fill : ProgramEvent::Kind::Copy;
    event.name = transferName(work.what);
    event.bytes = work.bytes;
  }
  const ProgramEvent* asked = done.process == 0 ? call(work.correlation) : nullptr;
  if (asked != nullptr) event.place = asked->place;
  if (asked != nullptr && asked->kind == event.kind && !asked->name.isEmpty()) {
    event.name = asked->name;
    event.number = asked->number;
  }
  return {event, work.start};
}

KernelTotal GpuTimeline::totalOf(const Total& total) const {
  const Work& longest = total.longest;
  KernelTotal kernel{longest.kernel->name,
                     total.launches,
                     microsecondsOf(total.nanoseconds),
                     microsecondsOf(lengthOf(longest.work)),
                     std::nullopt,
                     runtime::extentOf(longest.work.grid),
                     runtime::extentOf(longest.work.block)};
  const auto sequence = sequences_.constFind(longest.kernel->bareName);
  if (longest.work.inGraph == 0 && !sequence->unknown)
    kernel.choice = {longest.kernel->bareName,
                     std::ranges::count_if(sequence->correlations, [&](quint32 correlation) {
                       return correlation <= longest.work.correlation;
                     })};
  return kernel;
}

std::vector<const GpuTimeline::Timed*> GpuTimeline::unfinishedCalls() const {
  if (unwatched_ || leftOut_ > 0) return {};
  std::set<quint32> finished;
  for (const Work& done : work_)
    if (done.process == 0) finished.insert(done.work.correlation);
  std::vector<const Timed*> all;
  for (const auto& [correlation, asked] : calls_)
    if (!finished.contains(correlation) && !asked.event.name.isEmpty()) all.push_back(&asked);
  return all;
}

const ProgramEvent* GpuTimeline::lastUnfinishedLaunch() const {
  const Timed* last = nullptr;
  for (const Timed* asked : unfinishedCalls()) {
    if (asked->event.kind == ProgramEvent::Kind::Launch &&
        (last == nullptr || asked->start > last->start))
      last = asked;
  }
  return last != nullptr ? &last->event : nullptr;
}

TimedEvents GpuTimeline::take(bool last) {
  changed_ = false;
  keepEarliestWork();
  std::ranges::sort(work_, {}, [](const Work& each) { return each.work.start; });
  std::vector<Timed> all = hostEvents_;
  for (const Work& done : work_) all.push_back(eventOf(done));
  if (last) {
    for (const Timed* asked : unfinishedCalls()) all.push_back(*asked);
  }
  std::ranges::stable_sort(all, {}, &Timed::start);
  TimedEvents timed{{}, leftOut_, unwatched_};
  for (Timed& each : all) {
    each.event.start = microsecondsOf(each.start - all.front().start);
    if (timed.events.size() == Execution::kMostEvents) ++timed.leftOut;
    if (timed.events.size() < Execution::kMostEvents) timed.events.append(std::move(each.event));
  }
  // Totals of only some launches would mislead.
  if (unwatched_) return timed;
  for (const Total& total : std::as_const(totals_)) timed.kernels.append(totalOf(total));
  std::ranges::sort(timed.kernels, std::greater(),
                    [](const KernelTotal& kernel) { return std::tie(kernel.total, kernel.name); });
  return timed;
}

}  // namespace kernelpad::tracing
