#include "core/report/cause_text.h"

#include <QMap>

#include <cmath>

#include "core/base/units.h"
#include "core/report/counter_text.h"
#include "core/source/line_accesses.h"

namespace kernelpad {
namespace {

/// Puts one waste into words.
class CauseWriter {
  using enum Counter;

 public:
  CauseWriter(const Waste& waste, const QString& text, const DeviceInfo& device)
      : waste_(waste),
        text_(text),
        device_(device),
        cause_{.kind = waste.kind, .cost = waste.cost} {
    if (waste.line > 0) cause_.line = waste.line;
    // Code that only a header has is told by its kernel.
    if (!cause_.line && waste.launch) cause_.line = waste.launch->kernel.line;
  }

  /// Gives what limits the kernel, as a noun.
  QString write() {
    static const QMap<QString, QString (CauseWriter::*)()> writers = {
        {cause_kind::kUncoalesced, &CauseWriter::uncoalesced},
        {cause_kind::kBankConflicts, &CauseWriter::bankConflicts},
        {cause_kind::kLocalMemory, &CauseWriter::localMemory},
        {cause_kind::kAtomics, &CauseWriter::atomics},
        {cause_kind::kDivergence, &CauseWriter::divergence},
        {cause_kind::kBarrier, &CauseWriter::barrier},
        {cause_kind::kLatency, &CauseWriter::latency},
        {cause_kind::kOccupancy, &CauseWriter::occupancy},
        {cause_kind::kSmallGrid, &CauseWriter::smallGrid},
        {cause_kind::kConstantMemory, &CauseWriter::constantMemory},
        {cause_kind::kTail, &CauseWriter::tail},
        {cause_kind::kDoublePrecision, &CauseWriter::doublePrecision}};
    QString limit = (this->*writers[waste_.kind])();
    cause_.evidence = evidence_.join(' ');
    return limit;
  }

  const Cause& cause() const { return cause_; }

 private:
  QString subject() const {
    return cause_.line ? QString("Line %1").arg(*cause_.line) : "The kernel";
  }
  QString verb() const { return waste_.stores ? "writes" : "reads"; }
  QString kernelName() const { return waste_.launch ? waste_.launch->kernel.name : "the kernel"; }
  QString guilty(Counter id) const { return phrases::counter(id, waste_.guilty[id].value_or(0)); }
  qint64 sms() const { return device_.multiprocessors.value_or(0); }
  LaunchInfo launch() const {
    return waste_.launch ? waste_.launch->launch.value_or(LaunchInfo()) : LaunchInfo();
  }

  /// `sentence` has a %1 for the figure, and is left out if that was not measured.
  void cite(Counter id, const QString& sentence) {
    if (const std::optional<double>& value = waste_.kernel[id])
      evidence_ << sentence.arg(phrases::counter(id, *value));
  }
  void citeStall(Counter id, const QString& sentence) {
    const double samples = waste_.kernel[Samples].value_or(0);
    if (samples > 0)
      evidence_ << sentence.arg(units::percent(waste_.kernel[id].value_or(0) / samples));
  }
  void citeIdleSms() {
    const double cycles = waste_.kernel[Cycles].value_or(0);
    if (cycles > 0) {
      evidence_ << QString("The average SM has work for %1 of the time.")
                       .arg(units::percent(waste_.kernel[ActiveCycles].value_or(0) / cycles));
    }
  }
  void blameLaunch() {
    if (launch().line > 0) cause_.line = launch().line;
  }

  QString uncoalesced() {
    const QString array = accessOnLine(text_, waste_.line, false, waste_.stores).array;
    const auto sectors = static_cast<double>(waste_.guilty.globalSectors().value_or(0));
    const double fewest = std::max(sectors - waste_.guilty[ExcessSectors].value_or(0), 1.0);
    cause_.message =
        QString(
            "%1 %2 %3 with gaps between neighbouring lanes, so %5 moves %4 times the bytes "
            "that it uses.")
            .arg(subject(), verb(), array.isEmpty() ? "global memory" : '`' + array + '`',
                 QString::number(std::round(sectors / fewest * 10) / 10),
                 waste_.line > 0 ? "the line" : "it");
    cause_.advice =
        "Let neighbouring threads take neighbouring elements: swap the indices, change the layout, "
        "or go through a tile in shared memory.";
    evidence_ << QString("It touches %1 of 32 bytes, where %2 would do.")
                     .arg(phrases::counter(GlobalSectors, sectors), units::count(qRound64(fewest)));
    cite(L1Throughput, "L1 is at %1 of its peak.");
    cite(L2Throughput, "L2 is at %1.");
    return "scattered accesses to global memory";
  }

  QString bankConflicts() {
    const LineAccess access = accessOnLine(text_, waste_.line, true, waste_.stores);
    const auto wavefronts = static_cast<double>(waste_.guilty.sharedWavefronts().value_or(0));
    const double fewest = std::max(wavefronts - waste_.guilty[BankConflicts].value_or(0), 1.0);
    const QString array = access.array.isEmpty() ? "shared memory" : '`' + access.array + '`';
    // The simulator counts by line, so the line's other accesses thin its figure out.
    const QString degree =
        waste_.guilty[Samples] || waste_.guilty[SharedWavefronts]
            ? QString("%1 lanes to a bank").arg(std::round(wavefronts / fewest * 10) / 10)
            : "several lanes to a bank";
    cause_.message =
        QString("%1 %2 %3, %4.")
            .arg(subject(), verb(), access.column ? "a column of " + array : array, degree);
    cause_.advice =
        "Pad the rows, or change the indices, so that neighbouring threads take different banks.";
    if (access.column)
      cause_.advice = access.narrow ? "Pad each row by 4 bytes." : "Pad each row by one element.";
    evidence_ << QString("It takes %1, which are passes through the 32 banks, where %2 would do.")
                     .arg(phrases::counter(SharedWavefronts, wavefronts),
                          units::count(qRound64(fewest)));
    cite(SharedThroughput, "Shared memory is busy for %1 of the time.");
    return "shared memory";
  }

  QString localMemory() {
    const KernelResources used = waste_.launch
                                     ? waste_.launch->kernel.resources.value_or(KernelResources())
                                     : KernelResources();
    if (used.spillStoreBytes > 0) {
      cause_.message =
          QString(
              "%1 uses values that do not fit in the kernel's %2, and are spilled to local memory.")
              .arg(subject(), units::counted(used.registers, "register"));
      cause_.advice =
          "Allow more registers through __launch_bounds__ or smaller blocks, or keep fewer values "
          "alive at once.";
      evidence_ << QString("The compiler reports %1 of spill stores.")
                       .arg(units::bytes(used.spillStoreBytes));
    } else {
      cause_.message =
          subject() +
          " uses an array that lies in local memory, which is as slow as global memory.";
      cause_.advice =
          "Index the array only by constants, as in a fully unrolled loop, so that it can stay in "
          "registers. Or move it to shared memory.";
    }
    if (waste_.kernel[LocalSectors] > 0) cite(LocalSectors, "Local memory takes %1 of 32 bytes.");
    if (used.stackBytes > 0)
      evidence_ << QString("Each thread has %1 there.").arg(units::bytes(used.stackBytes));
    return "local memory";
  }

  QString atomics() {
    // Atomics on many addresses keep all of L2 busy, and those on a few only their own slices.
    constexpr double kBusyL2Percent = 40;
    cause_.message =
        !waste_.shared && waste_.kernel[L2Throughput] > kBusyL2Percent &&
                2 * waste_.guilty.count(GlobalSectors) > waste_.kernel.count(GlobalSectors)
            ? subject() + " does more atomics than L2 can keep up with."
            : QString("%1 has many threads update the same %2 addresses, so they take turns.")
                  .arg(subject(), waste_.shared ? "shared" : "global");
    cause_.advice =
        waste_.shared
            ? "Combine values within each warp first, or give each warp a copy of its own."
            : "Combine values within the block first, by shuffles or in shared memory, and let one "
              "thread do the atomic.";
    if (waste_.guilty[Atomics] > 0) {
      evidence_ << QString("It does %1, with %2 within warps.")
                       .arg(guilty(Atomics), guilty(AtomicCollisions));
      if (waste_.guilty[RepeatedAtomics] > 0)
        evidence_ << QString(
                         "A warp updates a sector that another of its block has updated %1 times.")
                         .arg(units::count(waste_.guilty.count(RepeatedAtomics)));
    } else if (waste_.shared) {
      evidence_ << QString("It takes %1, which are passes through the banks.")
                       .arg(guilty(SharedWavefronts));
    } else {
      cite(AtomicThroughput,
           "The busiest atomic unit of L2 is at %1 of its peak. One address can keep it busy for "
           "about a third.");
      cite(DramThroughput, "DRAM is at only %1.");
    }
    return "atomics";
  }

  QString divergence() {
    cause_.message =
        subject() +
        " sends the lanes of a warp different ways, and the warp must run each way in turn.";
    cause_.advice = "Sort or group the work so that the 32 threads of a warp take the same way.";
    evidence_ << QString("Only %1 of 32 lanes are active, on average over %2.")
                     .arg(
                         units::significant(waste_.guilty[ActiveLanes].value_or(0) /
                                            std::max(waste_.guilty[Instructions].value_or(0), 1.0)),
                         guilty(Instructions));
    return "divergence";
  }

  QString barrier() {
    cause_.message = subject() + " holds most warps at a barrier while a few others work.";
    cause_.advice =
        "Spread the work before it over all warps, use shuffles for the last steps, or use smaller "
        "blocks.";
    citeStall(StallBarrier, "Warps wait at barriers for %1 of their time.");
    cite(BarrierWait, "Warps sit out %1 at barriers.");
    cite(Instructions, "They run %1.");
    return "waiting at a barrier";
  }

  QString latency() {
    const QString array = accessOnLine(text_, waste_.line, false, false).array;
    cause_.message =
        QString("%1 loads%2, and the warp has nothing else to do until the value arrives.")
            .arg(subject(), array.isEmpty() ? QString() : " from `" + array + '`');
    cause_.advice =
        "Keep more bytes in flight: load several independent or wider values before using the "
        "first.";
    citeStall(StallLongScoreboard, "Warps wait for global memory for %1 of their time.");
    cite(DramThroughput, "DRAM is at only %1 of its peak.");
    return "the latency of memory";
  }

  QString occupancy() {
    const LaunchOccupancy launched = waste_.launch.value_or(LaunchOccupancy());
    const Occupancy fit = launched.occupancy.value_or(Occupancy());
    constexpr double kAmple = 0.7;
    const QString warps = units::counted(fit.warpsPerSm, "warp");
    if (fit.limitedBy.contains(Resource::SharedMemory) && fit.share < kAmple &&
        launched.needs.threads > kWarpThreads) {
      if (const auto line = sharedDeclarationOf(text_, launched.kernel.line.value_or(0)))
        cause_.line = line;
      if (2 * launch().dynamicSharedBytes > launched.needs.sharedBytes) blameLaunch();
      cause_.message =
          QString("%1 gives each block so much shared memory, %2 in all, that an SM holds only %3.")
              .arg(subject(), units::bytes(launched.needs.sharedBytes), warps);
      cause_.advice = "Use less shared memory for a block, or more threads in it.";
    } else if (fit.limitedBy.contains(Resource::Registers) && fit.share < kAmple &&
               launched.needs.threads > kWarpThreads) {
      cause_.message =
          QString("%1 needs %2 a thread, so an SM holds only %3.")
              .arg(cause_.line ? QString("The kernel on line %1").arg(*cause_.line) : subject(),
                   units::counted(launched.needs.registersPerThread, "register"), warps);
      cause_.advice =
          "Keep fewer values alive, move rare work to a kernel of its own, or set a limit with "
          "__launch_bounds__.";
    } else {
      blameLaunch();
      cause_.message = QString("%1 launches blocks of %2, which fill an SM badly.")
                           .arg(subject(), units::counted(launched.needs.threads, "thread"));
      cause_.advice = "Use blocks of 128 to 512 threads.";
    }
    if (launched.needs.threads < kWarpThreads) {
      evidence_ << "A warp has 32 lanes, and those without a thread stay idle.";
    } else if (fit.share < kAmple) {
      evidence_ << QString("At most %1 of an SM's warps can be resident, too few to hide waiting.")
                       .arg(units::percent(fit.share));
    } else {
      evidence_ << "Blocks this small end sooner than an SM can start new ones.";
    }
    cite(AchievedOccupancy, "The achieved occupancy is %1.");
    return "low occupancy";
  }

  QString smallGrid() {
    blameLaunch();
    cause_.message = QString("%1 launches only %2 of %3, too few to fill this card's %4 SMs.")
                         .arg(subject(), units::counted(launch().blocks, "block"), kernelName(),
                              units::count(sms()));
    cause_.advice = "Split the work into more blocks: several for each SM.";
    if (launch().blocks < sms())
      evidence_
          << QString("%1 of the SMs get no block.").arg(units::count(sms() - launch().blocks));
    citeIdleSms();
    cite(AchievedOccupancy, "The achieved occupancy is %1.");
    return "a small grid";
  }

  QString tail() {
    blameLaunch();
    const qint64 room =
        sms() *
        (waste_.launch && waste_.launch->occupancy ? waste_.launch->occupancy->blocksPerSm : 0);
    cause_.message =
        QString("%1 launches %2, and many SMs are idle while the last few finish.")
            .arg(subject(),
                 launch().blocks > 0 ? units::counted(launch().blocks, "block") : kernelName());
    cause_.advice =
        "Use many more, smaller blocks of equal work, or a number that fills each wave.";
    if (launch().blocks > 0 && launch().blocks < room) {
      evidence_
          << QString("That is %1 for each of the card's %2 SMs, so some get one more than others.")
                 .arg(units::significant(static_cast<double>(launch().blocks) /
                                         static_cast<double>(sms())),
                      units::count(sms()));
    } else if (room > 0) {
      evidence_ << QString("The card holds %1 at once, so the grid is %2 waves.")
                       .arg(units::counted(room, "block"),
                            units::significant(static_cast<double>(launch().blocks) /
                                               static_cast<double>(room)));
    }
    citeIdleSms();
    return "the tail of the grid";
  }

  QString constantMemory() {
    cause_.message = subject() +
                     " reads constant memory at different addresses in one warp, and it serves one "
                     "address at a time.";
    cause_.advice =
        "Let all threads of a warp read the same element, or copy the table to shared memory.";
    cite(SmThroughput, "The busiest part of the SMs is at %1 of its peak.");
    cite(IssueThroughput, "They start an instruction in only %1 of their cycles.");
    return "constant memory";
  }

  QString doublePrecision() {
    cause_.message =
        subject() + " computes in double precision, in a kernel that converts to or from float.";
    cause_.advice =
        "If float is enough, write constants as 0.5f, call expf and sqrtf, and declare parameters "
        "as float.";
    cite(Fp64Throughput, "The FP64 units are at %1 of their peak.");
    cite(SpecialThroughput, "Those that convert are at %1.");
    cite(DoubleInstructions, "FP64 arithmetic takes %1.");
    cite(DoubleConversions, "Conversions take %1.");
    return "double precision";
  }

  const Waste& waste_;
  const QString& text_;
  const DeviceInfo& device_;
  Cause cause_;
  QStringList evidence_;
};

QString summaryWithNoCause(const Judgement& judgement) {
  using enum Counter;
  if (!judgement.busiest) return "At this size, the simulator's counts show nothing to mend.";
  const QString reuse = "To go faster, use each value more often once it is in a register.";
  const QString less = "To go faster, do less arithmetic, or cheaper.";
  const QMap<Counter, std::pair<QString, QString>> units = {
      {DramThroughput, {"DRAM", "To go faster, move fewer bytes."}},
      {L2Throughput, {"L2", "To go faster, keep what is used again in shared memory."}},
      {L1Throughput, {"L1", reuse}},
      {SharedThroughput, {"shared memory", reuse}},
      {AtomicThroughput, {"the atomic units", "To go faster, do fewer atomics."}},
      {SmThroughput, {"the SMs", "To go faster, run fewer instructions."}},
      {IssueThroughput, {"the warp schedulers", "To go faster, run fewer instructions."}},
      {Fp32Throughput, {"the FP32 units", less}},
      {IntegerThroughput, {"the integer units", less}},
      {Fp64Throughput, {"the FP64 units", less}},
      {SpecialThroughput, {"the special function units", less}},
      {TensorThroughput,
       {"the tensor cores",
        "To go faster, use narrower inputs. On Hopper, wgmma also does more in a cycle than wmma "
        "or mma."}}};
  const auto& [unit, hint] = units[*judgement.busiest];
  const QString share = units::percent(judgement.share);
  if (judgement.share >= Judgement::kAtCeiling)
    return QString("At the ceiling of %1, with %2 of the peak and nothing to mend. %3")
        .arg(unit, share, hint);
  constexpr double kMostlyStartUp = 0.25;
  if (judgement.startUp >= kMostlyStartUp) {
    return QString(
               "The kernel is so short that starting and ending take %1 of its time. Give it more "
               "work, or "
               "fuse it with another kernel.")
        .arg(units::percent(judgement.startUp));
  }
  return QString("No one cause stands out. The most loaded part is %1, at %2 of the peak.")
      .arg(unit, share);
}

}  // namespace

void explain(const Judgement& judgement, const QString& text, const DeviceInfo& device,
             Diagnosis& diagnosis) {
  diagnosis.summary = summaryWithNoCause(judgement);
  diagnosis.causes.clear();
  for (const Waste& waste : judgement.wastes) {
    if (waste.kind == cause_kind::kDoublePrecision &&
        meansItsDoubles(waste.launch.value_or(LaunchOccupancy()).kernel, text))
      continue;
    CauseWriter writer(waste, text, device);
    const QString limit = writer.write();
    if (diagnosis.causes.isEmpty())
      diagnosis.summary =
          (judgement.busiest ? "Limited by " : "Probably limited by ") + limit + '.';
    diagnosis.causes.append(writer.cause());
  }
}

}  // namespace kernelpad
