#include "core/analysis/simulated_causes.h"

#include <cmath>
#include <functional>

// The counts are turned into cycles of one SM, for each unit that does the work. A cause costs what
// would be saved with its counts taken away.
namespace kernelpad {
namespace {

/// In cycles of one SM, as on recent GPUs.
namespace typical {
/// Four schedulers start one each, and PTX has about a third more than SASS.
constexpr double kInstruction = 0.19;
/// How many times slower FP64 is. It is 2 on the largest cards, and 64 on most others.
constexpr double kDoubleRatio = 8;
constexpr double kFloatInstruction = 0.25;
constexpr double kConversion = 2;
/// L1 looks up a line in one. It keeps no stores, so each of their sectors goes on to L2.
constexpr double kStoredSector = 1;
/// Its stores go on to L2.
constexpr double kLocalSector = 0.5;
/// An SM's part of the bandwidth.
constexpr double kDramSector = 2.5;
/// All SMs queue for the same sectors: for one alone, and for many.
constexpr double kHotAtomic = 300;
constexpr double kSpreadAtomic = 8;
constexpr double kSharedAtomicCollision = 2;
/// Chance alone has up to this share of a warp's atomics on a table collide.
constexpr double kChanceCollisions = 0.25;
/// What one warp waits: for its own last instruction, at a barrier, and for DRAM.
constexpr double kInstructionLatency = 4;
constexpr double kBarrierLatency = 30;
constexpr double kDramLatency = 600;
constexpr double kLoadsInFlight = 4;
constexpr double kWarpsOnSm = 64;
constexpr double kBlockStart = 60;
constexpr double kWarpsInBlock = 8;
}  // namespace typical

double amountOf(const Counts& counts, Counter id) { return counts[id].value_or(0); }

double globalRequestsIn(const Counts& counts) {
  return amountOf(counts, Counter::GlobalLoadRequests) +
         amountOf(counts, Counter::GlobalStoreRequests);
}

double threadsIn(const LaunchOccupancy& each) {
  return each.launch ? static_cast<double>(each.launch->blocks) *
                           static_cast<double>(each.launch->threadsPerBlock)
                     : 0;
}

/// Of a thread's values.
double spilledShareOf(const LaunchOccupancy& each) {
  const KernelResources used = each.kernel.resources.value_or(KernelResources());
  const auto spilled = static_cast<double>(used.spillStoreBytes) / 4;
  return spilled > 0 ? spilled / (spilled + static_cast<double>(used.registers)) : 0;
}

std::optional<LaunchOccupancy> largestOf(const QList<LaunchOccupancy>& launches) {
  if (launches.isEmpty()) return std::nullopt;
  return *std::ranges::max_element(launches, {}, threadsIn);
}

double usefulSectorsIn(const Counts& counts) {
  return static_cast<double>(counts.globalSectors().value_or(0)) -
         amountOf(counts, Counter::ExcessSectors);
}

double scatteredSectors(const Counts& line) {
  return scatteredShareOf(line) > 0 ? amountOf(line, Counter::ExcessSectors) : 0;
}

double excessLines(const Counts& line) {
  if (scatteredShareOf(line) == 0) return 0;
  return std::max(amountOf(line, Counter::GlobalLines) -
                      std::max(globalRequestsIn(line), usefulSectorsIn(line) / 4),
                  0.0);
}

/// A line's loads and stores are taken to be equally wide.
double excessStoredSectors(const Counts& line) {
  const double needed = usefulSectorsIn(line) * amountOf(line, Counter::GlobalStoreRequests) /
                        std::max(globalRequestsIn(line), 1.0);
  return std::clamp(amountOf(line, Counter::GlobalStoreSectors) - needed, 0.0,
                    scatteredSectors(line));
}

/// What a line's wasteful accesses fetch into a block and never use.
double unusedSectors(const Counts& line) {
  return std::clamp(amountOf(line, Counter::ScatteredSectors) - usefulSectorsIn(line), 0.0,
                    scatteredSectors(line));
}

bool hasSharedAtomics(const Counts& line) {
  return 2 * amountOf(line, Counter::SharedAtomics) > amountOf(line, Counter::Atomics);
}

double barrierCycles(const Counts& line) {
  return amountOf(line, Counter::BarrierWait) * typical::kInstructionLatency +
         amountOf(line, Counter::Barriers) * typical::kBarrierLatency;
}

double idleLaneInstructions(const Counts& line) {
  return amountOf(line, Counter::Instructions) -
         amountOf(line, Counter::ActiveLanes) / kWarpThreads;
}

/// A kernel that a header defines has no lines in the file. Its counts go under line 0.
Profile withUnplacedWork(Profile profile) {
  Counts rest = profile.total;
  for (const LineCounts& line : std::as_const(profile.lines)) {
    for (const CounterInfo& info : kCounters) {
      if (rest[info.id]) rest[info.id] = amountOf(rest, info.id) - amountOf(line.counts, info.id);
    }
  }
  profile.lines.prepend({0, rest});
  return profile;
}

class SimulationJudge {
 public:
  /// `launches` are those whose resources and occupancy count.
  SimulationJudge(const SimulatedVariant& simulated, const QList<LaunchOccupancy>& launches,
                  double doubleRatio)
      : profile_(withUnplacedWork(simulated.profile)),
        launch_(largestOf(launches)),
        doubleRatio_(doubleRatio),
        bufferSectors_(static_cast<double>(simulated.bufferBytes) / 32) {
    using enum Counter;
    for (const LaunchOccupancy& each : simulated.launches) {
      warps_ += threadsIn(each) / kWarpThreads;
      blocks_ += each.launch ? static_cast<double>(each.launch->blocks) : 0;
    }
    if (!launches.isEmpty()) spiller_ = *std::ranges::max_element(launches, {}, spilledShareOf);
    if (launch_ && launch_->occupancy && launch_->occupancy->share > 0)
      resident_ = launch_->occupancy->share * typical::kWarpsOnSm;
    loads_ = {
        {IssueThroughput, total(Instructions) * typical::kInstruction},
        {Fp64Throughput, sumOf(doubleCycles())},
        {L1Throughput, static_cast<double>(profile_.total.sharedWavefronts().value_or(0)) +
                           total(GlobalLines) + localCycles()},
        {L2Throughput, total(GlobalStoreSectors) * typical::kStoredSector},
        {AtomicThroughput, sumOf(atomicCycles())},
        {DramThroughput, dramCycles(usefulSectors() + sumOf(unusedSectors))},
        // These three stand for starting blocks, and for waits that resident warps cannot hide.
        {AchievedOccupancy, blocks_ * typical::kBlockStart},
        {StallBarrier,
         (total(Instructions) * typical::kInstructionLatency + sumOf(barrierCycles)) / resident_},
        {StallLongScoreboard, dramWaits() / resident_}};
  }

  QList<Waste> wastes() const {
    using enum Counter;
    namespace kind = cause_kind;
    const auto conflicts = [](const Counts& line) { return amountOf(line, BankConflicts); };
    const auto local = [](const Counts& line) { return amountOf(line, LocalSectors); };
    Waste localMemory = wasteOf(kind::kLocalMemory, local, {{L1Throughput, localCycles()}});
    if (spiller_ && spilledShareOf(*spiller_) > 0) localMemory.launch = spiller_;
    QList<Waste> found{
        wasteOf(kind::kUncoalesced, scatteredSectors,
                {{L1Throughput, sumOf(excessLines)},
                 {L2Throughput, sumOf(excessStoredSectors) * typical::kStoredSector},
                 {DramThroughput, loads_.at(DramThroughput) - dramCycles(usefulSectors())}}),
        wasteOf(kind::kBankConflicts, conflicts, {{L1Throughput, total(BankConflicts)}}),
        localMemory,
        wasteOf(kind::kAtomics, atomicCycles(), {{AtomicThroughput, loads_.at(AtomicThroughput)}}),
        wasteOf(kind::kBarrier, barrierCycles, {{StallBarrier, sumOf(barrierCycles) / resident_}}),
        divergence()};
    if (total(DoubleConversions) > 0)
      found << wasteOf(kind::kDoublePrecision, doubleCycles(),
                       {{Fp64Throughput, sumOf(doubleCycles())}});
    // A handful of blocks start all at once.
    const double surplusBlocks = blocks_ < typical::kWarpsInBlock
                                     ? 0
                                     : std::max(blocks_ - warps_ / typical::kWarpsInBlock, 0.0);
    const double unhidden = 1 - resident_ / typical::kWarpsOnSm;
    found << wasteOf(kind::kOccupancy, [](const Counts& /*line*/) { return 0; },
                     {{AchievedOccupancy, surplusBlocks * typical::kBlockStart},
                      {StallLongScoreboard, loads_.at(StallLongScoreboard) * unhidden}});
    // A block of less than a warp leaves lanes idle for all its work, if it has much.
    constexpr double kMuchWork = 1000;
    if (launch_ && launch_->needs.threads < kWarpThreads && total(Instructions) > kMuchWork)
      found.last().cost =
          std::max(found.last().cost, idleLaneInstructions(profile_.total) / total(Instructions));
    return found;
  }

 private:
  double total(Counter id) const { return amountOf(profile_.total, id); }
  double usefulSectors() const { return usefulSectorsIn(profile_.total); }
  /// Gives a line's cycles.
  std::function<double(const Counts&)> doubleCycles() const {
    return [each = doubleRatio_ * typical::kFloatInstruction](const Counts& line) {
      return amountOf(line, Counter::DoubleInstructions) * each +
             amountOf(line, Counter::DoubleConversions) * std::max(each, typical::kConversion);
    };
  }
  /// Likewise. The fewer places a block updates, the longer the queue for each.
  std::function<double(const Counts&)> atomicCycles() const {
    return [this](const Counts& line) {
      const double repeated = amountOf(line, Counter::RepeatedAtomics);
      const double collisions = amountOf(line, Counter::AtomicCollisions);
      const bool byChance =
          collisions <= typical::kChanceCollisions * amountOf(line, Counter::Atomics);
      if (hasSharedAtomics(line))
        return byChance ? 0 : collisions * typical::kSharedAtomicCollision;
      const double places =
          (amountOf(line, Counter::Atomics) - collisions - repeated) / std::max(blocks_, 1.0);
      // One at the end of a loop grows rarer with the real size, as the loop grows longer.
      constexpr double kRequestsOfALoop = 6;
      const bool rare =
          (repeated + collisions) * kRequestsOfALoop < globalRequestsIn(profile_.total);
      return (repeated + collisions) *
             std::max(rare ? 0 : typical::kHotAtomic / std::max(places, 1.0),
                      typical::kSpreadAtomic);
    };
  }
  double dramCycles(double sectors) const {
    return std::min(sectors, bufferSectors_) * typical::kDramSector;
  }
  /// Each warp waits at least once, and again for each few loads that no cache serves.
  double dramWaits() const {
    const double loads = std::min(total(Counter::GlobalLoadRequests), bufferSectors_ / 4);
    return loads > 0 ? std::max(warps_, loads / typical::kLoadsInFlight) * typical::kDramLatency
                     : 0;
  }

  /// PTX has no spills, so they are taken to be used as often as the registers that stay are.
  double localCycles() const {
    const double share = spiller_ ? spilledShareOf(*spiller_) : 0;
    return (total(Counter::LocalSectors) + 4 * share * share * total(Counter::Instructions)) *
           typical::kLocalSector;
  }

  template <class Weight>
  double sumOf(Weight weightOf) const {
    double sum = 0;
    for (const LineCounts& line : profile_.lines) sum += weightOf(line.counts);
    return sum;
  }

  /// On the line of most weight, if any has some.
  template <class Weight>
  Waste wasteOf(const char* kind, Weight weightOf, const Loads& saved) const {
    Loads mended = loads_;
    for (const auto& [unit, cycles] : saved) mended[unit] = std::max(mended[unit] - cycles, 0.0);
    const double time = timeFor(loads_);
    Waste waste{.kind = kind,
                .cost = time > 0 ? 1 - timeFor(mended) / time : 0,
                .kernel = profile_.total,
                .launch = launch_};
    double most = 0;
    for (const LineCounts& line : profile_.lines) {
      if (weightOf(line.counts) <= most) continue;
      most = weightOf(line.counts);
      waste.line = line.line;
      waste.guilty = line.counts;
    }
    using enum Counter;
    const Counts& guilty = waste.guilty;
    const bool shared = waste.kind == cause_kind::kBankConflicts;
    waste.stores = shared ? guilty[SharedStoreWavefronts] > guilty[SharedLoadWavefronts]
                          : guilty[GlobalStoreSectors] > guilty[GlobalLoadSectors];
    waste.shared = shared || hasSharedAtomics(guilty);
    return waste;
  }

  Waste divergence() const {
    const double idle = total(Counter::DivergentBranches) > 0 ? sumOf(idleLaneInstructions) : 0;
    Waste waste =
        wasteOf(cause_kind::kDivergence,
                [](const Counts& line) { return amountOf(line, Counter::DivergentBranches); },
                {{Counter::IssueThroughput, idle * typical::kInstruction}});
    // Lines do not show which branch a line's idle lanes were lost at.
    waste.guilty = profile_.total;
    return waste;
  }

  Profile profile_;
  std::optional<LaunchOccupancy> launch_;
  /// The one whose kernel spills most.
  std::optional<LaunchOccupancy> spiller_;
  double doubleRatio_;
  double bufferSectors_;
  /// The blocks and warps of all launches, and the warps on one SM at a time.
  double blocks_ = 0;
  double warps_ = 0;
  double resident_ = typical::kWarpsOnSm;
  Loads loads_;
};

/// Blocks of equal length run in waves, and the last may leave most SMs idle.
Waste idleSmsOf(const LaunchOccupancy& launch, const DeviceInfo& gpu) {
  const auto sms = static_cast<double>(gpu.multiprocessors.value_or(1));
  const double blocks = launch.launch ? static_cast<double>(launch.launch->blocks) : sms;
  return {.kind = blocks < sms ? cause_kind::kSmallGrid : cause_kind::kTail,
          .cost = 1 - blocks / sms / std::ceil(blocks / sms),
          .launch = launch};
}

}  // namespace

Judgement judgeSimulation(const SimulatedVariant& simulated,
                          const QList<LaunchOccupancy>& launchesOnGpu, const DeviceInfo& gpu) {
  const std::optional<LaunchOccupancy> onGpu = largestOf(launchesOnGpu);
  const std::optional<qint64> ratio = onGpu ? singleToDoubleRatioOf(gpu) : std::nullopt;
  QList<Waste> wastes = SimulationJudge(simulated, onGpu ? launchesOnGpu : simulated.launches,
                                        ratio ? static_cast<double>(*ratio) : typical::kDoubleRatio)
                            .wastes();
  if (onGpu) wastes.append(idleSmsOf(*onGpu, gpu));
  return {.wastes = ranked(wastes)};
}

}  // namespace kernelpad
