#include "core/analysis/counter_causes.h"

#include <QRegularExpression>
#include <QSet>

#include <numeric>

#include "core/analysis/stall_blame.h"

// A kernel's time is split in two. In one part its busiest units are at work, and a cause costs
// what they would be spared without it. In the other they are idle, and that is charged to whatever
// left them so: too few blocks or warps, or the instructions that the sampled warps wait for.
namespace kernelpad {
namespace {

/// Few kernels get a unit above this share of its peak.
constexpr double kAttainable = 0.9;
/// With this share of its warps, an SM hides as much waiting as it will.
constexpr double kAmpleOccupancy = 0.7;
/// Waiting is a cause only where it leaves every unit below this share of its peak.
constexpr double kIdleUnit = 0.6;
/// Updates of one address keep an atomic unit busy for only this share of its cycles.
constexpr double kOneFloatRate = 1.0 / 3;
constexpr double kOneIntegerRate = 0.8;

double partOf(double part, double whole) {
  return whole > 0 ? std::clamp(part / whole, 0.0, 1.0) : 0;
}

bool isAtomic(const MeasuredInstruction& each) {
  return each.is({"ATOM", "ATOMG", "ATOMS", "RED", "REDG"});
}

bool convertsDouble(const MeasuredInstruction& each) {
  return each.is({"F2F"}) && each.code.opcode.contains(".F64");
}

bool isDouble(const MeasuredInstruction& each) {
  return convertsDouble(each) || each.is({"DFMA", "DADD", "DMUL", "DSETP", "DMNMX"});
}

/// Judges one kernel, over all its launches.
class KernelJudge {
  static constexpr Counter kIssuingUnits[] = {Counter::IssueThroughput, Counter::Fp32Throughput,
                                              Counter::IntegerThroughput, Counter::Fp64Throughput,
                                              Counter::SpecialThroughput};

 public:
  KernelJudge(QList<MeasuredInstruction> code, const Counts& totals,
              std::optional<LaunchOccupancy> launch, std::optional<LaunchOccupancy> idlest,
              const DeviceInfo& device)
      : code_(std::move(code)),
        kernel_(totals),
        launch_(std::move(launch)),
        idlest_(std::move(idlest)),
        device_(device) {
    Counts sums;
    for (const MeasuredInstruction& each : std::as_const(code_)) sums.add(each.counts);
    for (const CounterInfo& info : kCounters) {
      if (sums[info.id]) kernel_[info.id] = sums[info.id];
    }
    for (const Counter unit :
         {Counter::IssueThroughput, Counter::Fp32Throughput, Counter::IntegerThroughput,
          Counter::Fp64Throughput, Counter::SpecialThroughput, Counter::TensorThroughput,
          Counter::SharedThroughput, Counter::L1Throughput, Counter::L2Throughput,
          Counter::AtomicThroughput, Counter::DramThroughput})
      loads_[unit] = figure(unit) / 100;
    const double ofFloats = sumOf([](const auto& each) {
      return isAtomic(each) && each.code.opcode.contains(".F") ? each[Counter::GlobalSectors] : 0;
    });
    const double ofAll =
        sumOf([](const auto& each) { return isAtomic(each) ? each[Counter::GlobalSectors] : 0; });
    loads_[Counter::AtomicThroughput] = partOf(
        loads_[Counter::AtomicThroughput], 2 * ofFloats > ofAll ? kOneFloatRate : kOneIntegerRate);
    // The SMs have parts with no figure of their own, such as the one that reads constant memory.
    if (figure(Counter::SmThroughput) / 100 > 1.5 * busiest().second)
      loads_[Counter::SmThroughput] = figure(Counter::SmThroughput) / 100;
    // L1's figure is that of its busiest part, which may be shared memory.
    if (loads_[Counter::SharedThroughput] > 0.8 * loads_[Counter::L1Throughput])
      loads_[Counter::L1Throughput] = 0;
  }

  std::pair<Counter, double> busiest() const {
    return *std::ranges::max_element(loads_, {}, &Loads::value_type::second);
  }

  /// The share of its time before any SM starts, and after the last has ended.
  double startUp() const {
    return 1 - partOf(figure(Counter::BusiestSmCycles), figure(Counter::Cycles));
  }

  /// Their costs are shares of this kernel's time.
  QList<Waste> wastes() {
    suspectAtomics();
    suspectBankConflicts();
    suspectUncoalesced();
    suspectLocalMemory();
    suspectDoubles();
    suspectDivergence();
    suspectIdleSteps();
    suspectConstantMemory();
    const double idle = 1 - partOf(timeFor(loads_), kAttainable);

    chargeWaits(chargeMissingWarps(chargeIdleSms(std::max(idle - startUp(), 0.0))));
    QList<Waste> found;
    for (const auto& [name, suspect] : suspects_) found.append(wasteOf(name, suspect));
    return found;
  }

 private:
  struct Suspect {
    /// For each instruction, the share of its work that is waste of this kind.
    QList<double> wasted;
    /// The cost, by the place of the guilty instruction. The launch's own is under -1.
    std::map<qsizetype, double> costs;
    /// The guilty instruction for each, where that is another.
    QList<qsizetype> guilty;
    /// The guilty launch is `idlest_`.
    bool ofIdlest = false;
  };

  double figure(Counter id) const { return kernel_[id].value_or(0); }

  template <class Weight>
  double sumOf(Weight weightOf) const {
    double sum = 0;
    for (const MeasuredInstruction& each : code_) sum += weightOf(each);
    return sum;
  }

  template <class Share>
  Suspect& suspect(const char* name, Share shareOf) {
    Suspect& added = suspects_[name];
    for (const MeasuredInstruction& each : std::as_const(code_)) added.wasted.append(shareOf(each));
    return added;
  }

  /// The share of the kernel's count that the suspect wastes.
  double wastedShare(const Suspect& suspect, Counter id) const {
    double sum = 0;
    for (qsizetype at = 0; at < code_.size(); ++at) sum += suspect.wasted[at] * code_[at][id];
    return partOf(sum, figure(id));
  }

  /// Charges the time that the units would save, to instructions by their part in that count.
  void charge(Suspect& suspect, const Loads& spared, std::initializer_list<Counter> counts) const {
    Loads mended = loads_;
    for (const auto& [unit, share] : spared) mended[unit] *= 1 - share;
    const double cost =
        (timeFor(loads_) - timeFor(mended)) / std::max(timeFor(loads_), kAttainable);
    QList<double> weights(code_.size());
    for (qsizetype at = 0; at < code_.size(); ++at) {
      for (const Counter id : counts) weights[at] += suspect.wasted[at] * code_[at][id];
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (qsizetype at = 0; at < code_.size(); ++at) {
      if (weights[at] > 0)
        suspect.costs[suspect.guilty.value(at, at)] += cost * weights[at] / total;
    }
  }

  /// What the memories would be spared if this many sectors were not asked for. L2 and DRAM are
  /// spared only what they move beyond the rest, since a cache may have absorbed the waste.
  Loads sparedBySectors(double sectors) const {
    constexpr double kSectorBytes = 32;
    const double all = figure(Counter::GlobalSectors) + figure(Counter::LocalSectors);
    const auto beyondTheRest = [&](Counter read, Counter written) {
      // Textures and bulk copies move bytes that no count of sectors has. DRAM may fetch two
      // sectors for one.
      const double moved = figure(read) + figure(written);
      return std::min({partOf(sectors, all), 1 - partOf((all - sectors) * kSectorBytes, moved),
                       partOf(2 * sectors * kSectorBytes, moved)});
    };
    return {
        {Counter::L1Throughput, partOf(sectors, all + 4 * figure(Counter::SharedWavefronts))},
        {Counter::L2Throughput, beyondTheRest(Counter::L2ReadBytes, Counter::L2WriteBytes)},
        {Counter::DramThroughput, beyondTheRest(Counter::DramReadBytes, Counter::DramWriteBytes)}};
  }

  /// An atomic that the hardware lacks, such as on a shared float, becomes a loop that tries again.
  bool isAtomicWork(const MeasuredInstruction& each) const {
    return isAtomic(each) || retryLines_.contains(each.line());
  }

  void suspectAtomics() {
    for (const MeasuredInstruction& each : std::as_const(code_)) {
      if (isAtomic(each) && each.code.opcode.contains(".CAS") && each.line() > 0)
        retryLines_.insert(each.line());
    }
    Suspect& atomics =
        suspect(cause_kind::kAtomics, [this](const auto& each) { return isAtomicWork(each); });
    Loads spared = sparedBySectors(wastedShare(atomics, Counter::GlobalSectors) *
                                   figure(Counter::GlobalSectors));
    spared[Counter::AtomicThroughput] = 1;
    spared[Counter::SharedThroughput] = wastedShare(atomics, Counter::SharedWavefronts);
    for (const Counter unit : kIssuingUnits)
      spared[unit] = wastedShare(atomics, Counter::Instructions);
    charge(atomics, spared, {Counter::GlobalSectors, Counter::SharedWavefronts});
  }

  void suspectBankConflicts() {
    Suspect& conflicts = suspect(cause_kind::kBankConflicts, [this](const auto& each) {
      return isAtomicWork(each)
                 ? 0
                 : partOf(each[Counter::BankConflicts], each[Counter::SharedWavefronts]);
    });
    const double share = wastedShare(conflicts, Counter::SharedWavefronts);
    charge(conflicts,
           {{Counter::SharedThroughput, share},
            {Counter::L1Throughput,
             share * partOf(loads_[Counter::SharedThroughput], loads_[Counter::L1Throughput])}},
           {Counter::SharedWavefronts});
  }

  void suspectUncoalesced() {
    Suspect& scattered = suspect(cause_kind::kUncoalesced, [this](const auto& each) {
      return isAtomicWork(each) ? 0 : scatteredShareOf(each.counts);
    });
    charge(scattered,
           sparedBySectors(wastedShare(scattered, Counter::GlobalSectors) *
                           figure(Counter::GlobalSectors)),
           {Counter::GlobalSectors});
  }

  void suspectLocalMemory() {
    Suspect& local = suspect(cause_kind::kLocalMemory,
                             [](const auto& each) { return each[Counter::LocalSectors] > 0; });
    Loads spared = sparedBySectors(figure(Counter::LocalSectors));
    // Each such access needs about one more instruction, for its address.
    spared[Counter::IssueThroughput] = spared[Counter::IntegerThroughput] =
        std::min(2 * wastedShare(local, Counter::Instructions), 1.0);
    charge(local, spared, {Counter::LocalSectors});
  }

  /// A kernel that never converts between the two has double data, and means it.
  void suspectDoubles() {
    const double conversions = sumOf(
        [](const auto& each) { return convertsDouble(each) ? each[Counter::Instructions] : 0; });
    if (conversions == 0) return;
    std::map<int, double> beyondAQuarter;
    for (const MeasuredInstruction& each : std::as_const(code_))
      beyondAQuarter[each.line()] +=
          each[Counter::Instructions] * ((isDouble(each) ? 1 : 0) - 0.25);
    // Where a quarter of a line is FP64, the rest mostly serves that, as in a call of exp.
    constexpr double kSparedOfSuchALine = 0.6;
    Suspect& doubles = suspect(cause_kind::kDoublePrecision, [&](const auto& each) {
      if (isDouble(each)) return 1.0;
      return beyondAQuarter[each.line()] > 0 ? kSparedOfSuchALine : 0;
    });
    const double special = sumOf([](const auto& each) {
      return each.is({"MUFU", "F2F", "F2I", "I2F"}) ? each[Counter::Instructions] : 0;
    });
    charge(doubles,
           {{Counter::Fp64Throughput, 1},
            {Counter::SpecialThroughput, partOf(conversions, special)},
            {Counter::IssueThroughput,
             kSparedOfSuchALine * wastedShare(doubles, Counter::Instructions)}},
           {Counter::Instructions});
  }

  void suspectDivergence() {
    // A lone lane that spins is counted in the patched run, which makes it spin far longer.
    if (isAsynchronous()) return;
    const QList<qsizetype> branches = splittingBranches(code_);
    Suspect& split = suspect(cause_kind::kDivergence, [&](const MeasuredInstruction& each) {
      if (branches[&each - code_.constData()] < 0 || isAtomicWork(each)) return 0.0;
      return 1 - partOf(each[Counter::ActiveLanes], kWarpThreads * each[Counter::Instructions]);
    });
    split.guilty = branches;
    Loads spared;
    for (const Counter unit : kIssuingUnits)
      spared[unit] = wastedShare(split, Counter::Instructions);
    charge(split, spared, {Counter::Instructions});
  }

  /// In a tree of steps between barriers, most warps have no lane at work. Their accesses to shared
  /// memory still take a cycle each, on the way to the next barrier.
  void suspectIdleSteps() {
    QList<qsizetype> barriers(code_.size(), -1);
    for (qsizetype at = code_.size() - 1; at >= 0; --at)
      barriers[at] = code_[at].is({"BAR"}) ? at : barriers.value(at + 1, -1);
    Suspect& steps = suspect(cause_kind::kBarrier, [&](const MeasuredInstruction& each) {
      if (!each.is({"LDS", "STS"}) || barriers[&each - code_.constData()] < 0) return 0.0;
      return 1 - partOf(each[Counter::SharedWavefronts], each[Counter::Instructions]);
    });
    steps.guilty = barriers;
    const double idle = wastedShare(steps, Counter::Instructions) * figure(Counter::Instructions);
    charge(steps,
           {{Counter::SharedThroughput, partOf(idle, idle + figure(Counter::SharedWavefronts))}},
           {Counter::Instructions});
  }

  /// A load from constant memory is repeated for each different address in the warp.
  void suspectConstantMemory() {
    static const QRegularExpression indexed(R"(\]\[R\d)");
    const auto isIndexed = [](const MeasuredInstruction& each) {
      return each.is({"LDC"}) && each.code.text.contains(indexed);
    };
    if (!loads_.contains(Counter::SmThroughput)) return;
    Suspect& constants = suspect(cause_kind::kConstantMemory, isIndexed);
    charge(constants, {{Counter::SmThroughput, 1}}, {Counter::Instructions});
  }

  /// It hands its work to units that run by themselves, and so is meant to have few warps, some of
  /// which only wait.
  bool isAsynchronous() const {
    return std::ranges::any_of(code_, [](const MeasuredInstruction& each) {
      const QString& opcode = each.code.opcode;
      return each[Counter::Instructions] > 0 &&
             (opcode.contains("GMMA") || opcode.startsWith("UTMA") || opcode.startsWith("UTC") ||
              opcode.startsWith("SYNCS"));
    });
  }

  /// In blocks, for all SMs together.
  double room() const {
    return launch_ && launch_->occupancy ? static_cast<double>(launch_->occupancy->blocksPerSm *
                                                               device_.multiprocessors.value_or(0))
                                         : 0;
  }
  double blocks() const {
    return launch_ && launch_->launch ? static_cast<double>(launch_->launch->blocks) : 0;
  }

  /// Each of these takes its part of the idle time, and returns the rest.
  double chargeIdleSms(double idle) {
    const double cost =
        std::min(idle, partOf(figure(Counter::BusiestSmCycles) - figure(Counter::ActiveCycles),
                              figure(Counter::Cycles)));
    const qint64 launched = idlest_ && idlest_->launch ? idlest_->launch->blocks : 0;
    const bool few = launched > 0 && launched < device_.multiprocessors;
    Suspect& idleSms = suspects_[few ? cause_kind::kSmallGrid : cause_kind::kTail];
    idleSms.costs[-1] += cost;
    idleSms.ofIdlest = cost > idle / 2;
    return idle - cost;
  }

  double chargeMissingWarps(double idle) {
    const double allowed = launch_ && launch_->occupancy ? launch_->occupancy->share : 1;
    const double cost =
        idle * (1 - partOf(figure(Counter::AchievedOccupancy) / 100, kAmpleOccupancy));
    if (busiest().second >= kIdleUnit || isAsynchronous()) return idle;
    if (room() > 0 && blocks() < room() * 0.75) {
      suspects_[cause_kind::kSmallGrid].costs[-1] += cost;
    } else if (allowed < kAmpleOccupancy ||
               (launch_ && launch_->needs.threads <= 2 * kWarpThreads)) {
      suspects_[cause_kind::kOccupancy].costs[-1] += cost;
    } else {
      return idle;
    }
    return idle - cost;
  }

  void chargeWaits(double idle) {
    const QList<double> blamed = blamedSamples(code_);
    const bool asynchronous = isAsynchronous();
    for (qsizetype at = 0; at < code_.size(); ++at) {
      double cost = idle * partOf(blamed[at], figure(Counter::Samples));
      for (const char* name :
           {cause_kind::kAtomics, cause_kind::kLocalMemory, cause_kind::kBankConflicts,
            cause_kind::kUncoalesced, cause_kind::kDoublePrecision, cause_kind::kConstantMemory,
            cause_kind::kDivergence}) {
        const auto found = suspects_.find(name);
        if (found == suspects_.end() || found->second.wasted[at] == 0) continue;
        Suspect& guilty = found->second;
        guilty.costs[guilty.guilty.value(at, at)] += cost * guilty.wasted[at];
        cost *= 1 - guilty.wasted[at];
      }
      if (busiest().second >= kIdleUnit || asynchronous) continue;
      if (code_[at].is({"BAR"})) suspects_[cause_kind::kBarrier].costs[at] += cost;
      if (code_[at][Counter::GlobalSectors] > 0) suspects_[cause_kind::kLatency].costs[at] += cost;
    }
  }

  Waste wasteOf(const QString& name, const Suspect& suspect) const {
    Waste waste{.kind = name, .kernel = kernel_, .launch = suspect.ofIdlest ? idlest_ : launch_};
    std::map<int, double> lines;
    for (const auto& [place, cost] : suspect.costs) {
      lines[place < 0 ? 0 : code_[place].line()] += cost;
      waste.cost += cost;
    }
    waste.cost = std::min(waste.cost, 1.0);
    if (lines.empty()) return waste;
    waste.line = std::ranges::max_element(lines, {}, &std::pair<const int, double>::second)->first;
    double stored = 0;
    for (qsizetype at = 0; at < code_.size(); ++at) {
      const qsizetype guilty = suspect.guilty.value(at, at);
      const auto charged = suspect.costs.find(guilty);
      if (guilty < 0 || charged == suspect.costs.end() || code_[guilty].line() != waste.line)
        continue;
      waste.guilty.add(code_[at].counts);
      const bool copiesIn = name == cause_kind::kBankConflicts && code_[at].is({"LDGSTS"});
      if (copiesIn || code_[at].is({"ST", "STG", "STS", "STL", "STSM"})) stored += charged->second;
    }
    waste.stores = stored > lines[waste.line] / 2;
    waste.shared = waste.guilty[Counter::SharedWavefronts] > waste.guilty[Counter::GlobalSectors];
    return waste;
  }

  QList<MeasuredInstruction> code_;
  Counts kernel_;
  /// Its longest launch, and the one that leaves SMs idle for longest.
  std::optional<LaunchOccupancy> launch_;
  std::optional<LaunchOccupancy> idlest_;
  const DeviceInfo& device_;
  /// Shares of each unit's peak.
  Loads loads_;
  QSet<int> retryLines_;
  std::map<QString, Suspect> suspects_;
};

struct KernelTotals {
  Counts counts;
  /// The most cycles of any launch, and the most that one's average SM is idle, each with its line.
  std::pair<double, int> longest;
  std::pair<double, int> idlest;
};

std::optional<LaunchOccupancy> launchOnLine(const QList<LaunchOccupancy>& launches, int line) {
  const auto found = std::ranges::find_if(launches, [line](const LaunchOccupancy& each) {
    return each.launch && each.launch->line == line;
  });
  return found == launches.end() ? std::nullopt : std::optional(*found);
}

}  // namespace

std::optional<Judgement> judgeCounters(const ProgramVariant& variant,
                                       const VariantReadings& readings,
                                       const QList<Listing>& listings,
                                       const QList<LaunchOccupancy>& launches,
                                       const DeviceInfo& device) {
  if (readings.launches.size() != variant.launches.size()) return std::nullopt;
  std::map<QByteArray, KernelTotals> kernels;
  for (qsizetype at = 0; at < variant.launches.size(); ++at) {
    KernelTotals& kernel = kernels[variant.launches[at].symbol];
    kernel.counts.add(readings.launches[at]);
    const auto cycles = [&](Counter id) { return readings.launches[at][id].value_or(0); };
    const int line = variant.launches[at].line;
    kernel.longest = std::max(kernel.longest, {cycles(Counter::Cycles), line});
    kernel.idlest = std::max(
        kernel.idlest, {cycles(Counter::BusiestSmCycles) - cycles(Counter::ActiveCycles), line});
  }
  Judgement judgement;
  double longest = 0;
  for (const auto& [symbol, kernel] : kernels) {
    const auto listing = std::ranges::find(listings, symbol, &Listing::symbol);
    if (listing == listings.end()) return std::nullopt;
    const QList<MeasuredInstruction> code = measuredCode(readings, *listing);
    if (std::ranges::none_of(code,
                             [](const auto& each) { return each[Counter::Instructions] > 0; }))
      return std::nullopt;
    KernelJudge judge(code, kernel.counts, launchOnLine(launches, kernel.longest.second),
                      launchOnLine(launches, kernel.idlest.second), device);
    const double weight = partOf(kernel.counts[Counter::Cycles].value_or(0),
                                 readings.total()[Counter::Cycles].value_or(0));
    if (weight > std::exchange(longest, std::max(longest, weight))) {
      std::tie(judgement.busiest, judgement.share) = judge.busiest();
      judgement.startUp = judge.startUp();
    }
    for (Waste waste : judge.wastes()) {
      waste.cost *= weight;
      judgement.wastes.append(waste);
    }
  }
  judgement.wastes = ranked(judgement.wastes);
  return judgement;
}

}  // namespace kernelpad
