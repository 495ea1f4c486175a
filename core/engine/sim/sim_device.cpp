#include "core/engine/sim/sim_device.h"

#include <QDeadlineTimer>
#include <QThread>

#include <algorithm>

#include "core/engine/sim/launch/grid_run.h"
#include "core/engine/sim/plan/image.h"
#include "core/engine/sim/plan/tensor_map_view.h"
#include "core/engine/sim/sim_module.h"

namespace kernelpad {
namespace sim {
namespace {

/// The first faults explain the rest.
constexpr qsizetype kMostFaults = 12;

bool isError(const Fault& found) { return !found.warning; }

/// Adds what is news: the same fault in each of many launches is told once.
void addFaults(QList<Fault>& all, const QList<Fault>& more) {
  for (const Fault& found : more) {
    const bool known = found.warning && std::ranges::any_of(all, [&](const Fault& other) {
                         return other.kind == found.kind && other.line == found.line &&
                                other.otherLine == found.otherLine &&
                                other.inHeader == found.inHeader;
                       });
    if (!known) all.insert(found.warning ? all.size() : std::ranges::count_if(all, isError), found);
  }
  // The last error is the one that ended the launch, if any did, and must stay.
  const qsizetype errors = std::ranges::count_if(all, isError);
  if (errors > kMostFaults) all.remove(kMostFaults - 1, errors - kMostFaults);
  if (all.size() > kMostFaults) all.resize(kMostFaults);
}

class Simulator final : public Device {
 public:
  Simulator(int threads, SimulatedCalls::Maker makeCalls, Restraints* restraints = nullptr)
      : hostThreads_(threads),
        memory_(*info_.memoryBytes),
        makeCalls_(std::move(makeCalls)),
        restraints_(restraints) {}

  const DeviceInfo& info() const override { return info_; }
  Sampler* sampler() override { return nullptr; }
  bool usable() const override { return true; }

  Attempt<std::unique_ptr<Module>> load(const QByteArray& image,
                                        const QString& sourceName) override {
    return SimModule::load(memory_, image, sourceName).map([](std::unique_ptr<Module> module) {
      return module;
    });
  }

  std::unique_ptr<CalledModule> takeCalls(const CallSetting& setting) override {
    return makeCalls_ ? makeCalls_(setting, memory_) : nullptr;
  }

  Attempt<std::unique_ptr<Allocation>> allocate(const AllocationRequest& request) override {
    return SimAllocation::make(memory_, Space::Global, request);
  }

  Attempt<void> upload(DeviceAddress to, const QByteArray& bytes) override {
    return bytesAt({to, bytes.size()}).map([&](ByteView target) {
      std::copy_n(bytes.constData(), bytes.size(), target.data);
      std::fill_n(target.states, bytes.size(), Written);
    });
  }

  Attempt<QByteArray> download(DeviceSpan from) override {
    return bytesAt(from).map([&](ByteView source) {
      return QByteArray(reinterpret_cast<const char*>(source.data), from.bytes);
    });
  }

  Attempt<void> copy(DeviceAddress to, DeviceSpan from) override {
    const auto source = bytesAt(from);
    if (!source) return tl::unexpected(source.error());
    return bytesAt({to, from.bytes}).map([&](ByteView target) {
      std::memmove(target.data, source->data, from.bytes);
      std::memmove(target.states, source->states, from.bytes);
    });
  }

  Attempt<void> poison(DeviceSpan span, quint16 pattern) override {
    return bytesAt(span).map([&](ByteView target) {
      for (qint64 index = 0; index < span.bytes; ++index)
        target.data[index] = static_cast<u8>(pattern >> (index % 2 * 8));
      std::fill_n(target.states, span.bytes, Unwritten);
    });
  }

  Attempt<std::unique_ptr<View>> makeView(const ViewRequest& request) override {
    if (request.kind == ViewKind::TensorMap) return std::make_unique<TensorMapView>(request);
    return std::make_unique<Image>(request);
  }

  Attempt<void> execute(const Launch& launch, const Pacing& pacing) override {
    const auto plan = planOf(launch, false);
    if (!plan) return tl::unexpected(plan.error());
    Pace pace(pacing, 1);
    const GridOutcome outcome = runGrid(*plan, pace, hostThreads_);
    if (restraints_ != nullptr) restraints_->ownSteps += pace.steps();
    if (outcome.faults.isEmpty()) return {};
    return tl::unexpected(outcome.faults.front());
  }

  Observation observe(const Workload& workload, const Pacing& pacing) override {
    if (workload.hasCalls()) return observeWithCalls(workload, pacing);
    const QList<Launch> launches = workload.launches();
    Observation observation;
    SiteCounts total;
    std::map<int, SiteCounts> lines;
    Pace pace(pacing, launches.size(),
              restraints_ != nullptr ? std::optional<i64>(restraints_->mostSteps) : std::nullopt);
    bool complete = true;
    for (const Launch& launch : launches) {
      const auto plan = planOf(launch, true);
      GridOutcome outcome =
          plan ? runRestrained(launch, *plan, pace) : GridOutcome{.faults = {plan.error()}};
      for (Fault& found : outcome.faults) {
        if (found.instant) found.instant->launch = &launch - launches.constData();
      }
      observation.output += outcome.output;
      addFaults(observation.faults, outcome.faults);
      for (u32 site = 0; site < outcome.counts.size(); ++site) {
        total += outcome.counts[site];
        const std::optional<int> line = plan->lineOf(site);
        if (line && outcome.counts[site][Counter::Instructions] != 0)
          lines[*line] += outcome.counts[site];
      }
      const bool failed = std::ranges::any_of(outcome.faults, isError);
      complete = outcome.complete && (!failed || &launch == &launches.back());
      if (failed) break;
    }

    Profile profile{.total = total.forProfile(), .simulated = true};
    for (const auto& [line, counts] : lines) profile.lines.append({line, counts.forProfile()});
    // The counts of work that was cut short would pass for those of the whole.
    if (complete) observation.profile = profile;
    return observation;
  }

 private:
  GridOutcome runRestrained(const Launch& launch, const Plan& plan, Pace& pace) {
    if (restraints_ == nullptr) return runGrid(plan, pace, hostThreads_);
    std::vector<const Region*> shown{plan.heap, plan.workspace.get()};
    for (const DeviceAddress address : std::as_const(restraints_->reachable))
      shown.push_back(memory_.near(address));
    for (const auto& [name, variable] : static_cast<SimModule*>(launch.module)->variables())
      shown.push_back(&variable->region());
    memory_.hideAllBut(shown);
    GridOutcome outcome = runGrid(plan, pace, hostThreads_);
    memory_.showAll();
    restraints_->longestRun = std::max<qint64>(restraints_->longestRun, pace.steps());
    return outcome;
  }

  /// A call's launches are not counted and cannot be followed, so neither are the others.
  Observation observeWithCalls(const Workload& workload, const Pacing& pacing) {
    const QDeadlineTimer deadline(static_cast<qint64>(pacing.limitSeconds * 1000));
    Observation observation;
    SimulatedCalls* calls = nullptr;
    for (const Launch& launch : workload.launches()) {
      Pacing rest = pacing;
      rest.limitSeconds = static_cast<double>(deadline.remainingTime()) / 1000;
      if (launch.isCall()) calls = static_cast<SimulatedCalls*>(launch.module);
      Observation step = launch.isCall() ? calls->call(launch, rest) : observe({{launch}}, rest);
      for (Fault& found : step.faults) found.instant.reset();
      if (observation.output.size() <= kMostOutputBytes) observation.output += step.output;
      addFaults(observation.faults, step.faults);
      if (std::ranges::any_of(step.faults, isError)) break;
    }
    if (calls != nullptr) calls->endRun();
    return observation;
  }

  Attempt<ByteView> bytesAt(DeviceSpan span) const {
    const Region* region = memory_.near(span.address);
    if (region == nullptr || !region->holds(span.address, span.bytes))
      return fault(Fault::Kind::OutOfBounds,
                   QString("The %1 bytes at 0x%2 are not within one allocation.")
                       .arg(span.bytes)
                       .arg(span.address, 0, 16));
    return ByteView{&region->data[span.address - region->base],
                    &region->states[span.address - region->base]};
  }

  static Attempt<Plan> planOf(const Launch& launch, bool checked) {
    auto* module = dynamic_cast<SimModule*>(launch.module);
    if (module == nullptr)
      return fault(Fault::Kind::Launch, "The kernel was not loaded into the simulator.");
    return module->plan(launch, checked);
  }

  DeviceInfo info_ = simulatorInfo();
  HostThreads hostThreads_;
  GlobalMemory memory_;
  SimulatedCalls::Maker makeCalls_;
  /// Not owned, and mostly null.
  Restraints* restraints_;
};

}  // namespace
}  // namespace sim

std::unique_ptr<Device> makeSimulator(int threads, SimulatedCalls::Maker makeCalls) {
  return std::make_unique<sim::Simulator>(
      threads > 0 ? threads : std::max(1, QThread::idealThreadCount()), std::move(makeCalls));
}

std::unique_ptr<Device> makeRestrainedSimulator(Restraints& restraints) {
  return std::make_unique<sim::Simulator>(1, nullptr, &restraints);
}

}  // namespace kernelpad
