#include "core/base/units.h"
#include "core/engine/sim/code/async_operation.h"
#include "core/engine/sim/machine/accesses.h"
#include "core/engine/sim/machine/asynchronous.h"
#include "core/engine/sim/machine/cluster_traffic.h"
#include "core/engine/sim/machine/definedness.h"

namespace kernelpad::sim {
namespace {

constexpr u32 kBarrierBytes = 8;
/// What a barrier's bytes hold, until something overwrites them.
constexpr u64 kBarrierMark = 0x7265697272'61626d;
constexpr u32 kLargestCount = (1U << 20) - 1;

QString bytesText(u64 count) { return units::counted(static_cast<i64>(count), "byte"); }

/// A barrier, as some lanes of a step use it.
class BarrierUse {
 public:
  /// `address` is generic, and has been located. Ends the launch unless a barrier is there.
  BarrierUse(const Step& step, u64 address)
      : step_(step),
        lane_(firstLane(step.lanes)),
        owner_(ownerOf(step, address)),
        offset_(layout::offsetIn(address)),
        barrier_(find()) {}

  PhaseBarrier& barrier() const { return barrier_; }
  Block& owner() const { return owner_; }
  QString name() const {
    return "the mbarrier " + sharedPlace(owner_, offset_, 8, step_.block.rank);
  }

  void checkInitialised() const {
    if (viewpointOf(step_, lane_).sees(barrier_.initialiser)) return;
    const SharedStamp& init = barrier_.initialiser;
    const Plan& plan = step_.plan();
    step_.block.effects->findings.add(
        {Findings::Check::EarlyBarrier, init.site}, step_.block.moment(), [&] {
          return plan.faultAt(
              Fault::Kind::Barrier,
              QString("%1 uses %2%3, perhaps before %4 has initialised it%5. Put %6 between them.")
                  .arg(step_.who(lane_), name(), plan.onLine(step_.site),
                       threadOf(*owner_.cluster, init), plan.onLine(init.site), remedy()),
              step_.site, init.site);
        });
  }

  /// An arrival that might as well have come in the phase before shows that the count is too low.
  void checkArrivalsPhase() const {
    const SharedStamp& closing = barrier_.closingArrival;
    if (viewpointOf(step_, lane_).sees(closing)) return;
    const Plan& plan = step_.plan();
    step_.block.effects->findings.add(
        {Findings::Check::EarlyArrival, closing.site}, step_.block.moment(), [&] {
          return plan.faultAt(
              Fault::Kind::Barrier,
              QString("%1 arrives at %2%3 after %4 has completed its phase%5, but nothing keeps "
                      "that order. Either more threads arrive than the %6 that it is initialised "
                      "for%7, or a wait is missing.")
                  .arg(step_.who(lane_), name(), plan.onLine(step_.site),
                       threadOf(*owner_.cluster, closing), plan.onLine(closing.site),
                       units::count(barrier_.arrivalsPerPhase),
                       plan.onLine(barrier_.initialiser.site)),
              step_.site, barrier_.initialiser.site);
        });
  }

  void noteVisit(Visitor::Kind kind, const SharedStamp& stamp) const {
    noteVisitor(step_, owner_, {kind, stamp, offset_, kBarrierBytes});
  }

  [[noreturn]] void fail(const QString& what) const {
    step_.fail(Fault::Kind::Barrier, lane_, what);
  }

 private:
  QString remedy() const { return &owner_ == &step_.block ? "__syncthreads()" : "cluster.sync()"; }

  PhaseBarrier& find() const {
    const auto found = owner_.async->barriers.find(offset_);
    if (found == owner_.async->barriers.end())
      fail(QString("uses %1 before it is initialised. One thread must run mbarrier.init, and %2 "
                   "must follow before any other uses it.")
               .arg(name(), remedy()));
    if (readBytes(&owner_.shared.data[offset_], kBarrierBytes) != kBarrierMark)
      fail("uses " + name() +
           ", which a store or a copy has overwritten since it was initialised.");
    return found->second;
  }

  const Step& step_;
  int lane_;
  Block& owner_;
  u32 offset_;
  PhaseBarrier& barrier_;
};

void locateBarriers(const Step& step, Located& located) {
  const Access& access = step.instruction.access;
  locate(step, step.instruction.sources[0], 0, {access.space, kBarrierBytes, kBarrierBytes, true},
         located);
  for (const int lane : Lanes(step.lanes)) {
    const u64 address = located.addresses[lane];
    if (!hasLane(located.shared, lane))
      step.fail(Fault::Kind::Barrier, lane,
                "uses " + placeName(step, address, kBarrierBytes) +
                    " as an mbarrier, which must be in shared memory.");
    if (access.blockScope && layout::rankIn(address))
      step.fail(Fault::Kind::Barrier, lane,
                "uses " + placeName(step, address, kBarrierBytes) +
                    " as an mbarrier of its own block. Another block's takes only arrivals and "
                    "counts of bytes, in the space .shared::cluster.");
  }
}

Fault wrongBytesFault(const Block& owner, const PhaseBarrier& barrier,
                      const PhaseBarrier::Bytes& bytes) {
  const Plan& plan = *owner.plan;
  const QString name = sharedPlace(owner, layout::offsetIn(barrier.address), 8, owner.rank);
  const bool told = bytes.expected != 0;
  QString text =
      QString("The mbarrier %1 of %2 is told to expect %3%4, but ")
          .arg(name, plan.blockName(owner.index), told ? bytesText(bytes.expected) : "no bytes",
               plan.onLine(bytes.expecter.site));
  if (bytes.brought == 0)
    text += "no copy reports to it.";
  else
    text += QString("its copies bring %1, the last%2.")
                .arg(bytesText(bytes.brought), plan.onLine(bytes.copier.site))
                .replace(", the last.", ".");
  text += bytes.expected > bytes.brought
              ? " So its phase never completes."
              : " So its phase may complete before the data has come, or never.";
  text +=
      " expect_tx must give the bytes of all the copies of a phase, with whole boxes even at a "
      "tensor's edge.";
  if (bytes.brought > bytes.expected && bytes.copier.rank != owner.rank)
    text +=
        " If it does, another block's copy for the next phase has come too early, because a wait "
        "is missing.";
  Fault fault =
      told ? plan.faultAt(Fault::Kind::Barrier, text, bytes.expecter.site, bytes.copier.site)
           : plan.faultAt(Fault::Kind::Barrier, text, bytes.copier.site);
  fault.instant = bytes.expectedAt.instant();
  return fault;
}

/// Completes the phase, if it lacks nothing.
void settlePhase(const Block& owner, PhaseBarrier& barrier) {
  owner.cluster->stirred = true;
  if (barrier.lacking != 0 || barrier.copying || barrier.bytes.expected != barrier.bytes.brought)
    return;
  barrier.lacking = barrier.arrivalsPerPhase;
  barrier.lastBytes = std::exchange(barrier.bytes, {});
  barrier.closingArrival = barrier.lastArrival;
  barrier.arrived.join({agentKey(owner.cluster->index, barrier.agent), ++barrier.phase});
  barrier.completed = barrier.arrived;
}

void landCopiesOf(const Block& owner, PhaseBarrier& barrier) {
  if (!std::exchange(barrier.copying, false)) return;
  PhaseBarrier::Bytes bytes = barrier.bytes;
  const bool late = std::exchange(barrier.copiedLate, false) && bytes.expected == 0 &&
                    barrier.lacking == barrier.arrivalsPerPhase;
  if (late) {
    bytes = barrier.lastBytes;
    bytes.brought += barrier.bytes.brought;
    bytes.copier = barrier.bytes.copier;
  }
  // Only a phase that has completed too early can be the cause of what was found before.
  if (late || (barrier.lacking == 0 && bytes.brought > bytes.expected))
    throw Fatal{wrongBytesFault(owner, barrier, bytes), late};
  settlePhase(owner, barrier);
}

void initialiseBarrier(const Step& step, u64 address, u32 count) {
  const int lane = firstLane(step.lanes);
  if (count == 0 || count > kLargestCount)
    step.fail(Fault::Kind::Barrier, lane,
              QString("initialises an mbarrier for %1 arrivals. It takes from 1 to %2.")
                  .arg(units::count(count), units::count(kLargestCount)));
  const u32 offset = layout::offsetIn(address);
  writeBytes(&step.block.shared.data[offset], kBarrierMark, kBarrierBytes);
  writeBytes(&step.block.shared.states[offset], kAllWritten, kBarrierBytes);
  step.block.async->barriers[offset] = {agents::ofBarrier(step.block.cluster->barrierCount++),
                                        address, threadStamp(step, lane), count, count};
}

void expectBytes(const Step& step, PhaseBarrier& barrier, u32 bytes) {
  barrier.bytes.expected += bytes;
  barrier.bytes.expecter = threadStamp(step, firstLane(step.lanes));
  barrier.bytes.expectedAt = step.block.moment();
}

QString surplusText(const BarrierUse& use) {
  const PhaseBarrier& barrier = use.barrier();
  const QString text = QString("makes an arrival too many at %1, whose phase takes %2")
                           .arg(use.name(), units::counted(barrier.arrivalsPerPhase, "arrival"));
  if (barrier.lacking != 0) return text + '.';
  return text + QString(
                    " and has had %1 of the %2 that it expects. Either that count is wrong, or "
                    "the tile is filled again before its readers have released it.")
                    .arg(units::count(static_cast<i64>(barrier.bytes.brought)),
                         bytesText(barrier.bytes.expected));
}

/// The step has one lane.
void changeBarrierFor(const Step& step, const BarrierUse& use, Row& states) {
  using enum AsyncOperation;
  const AsyncOperation what = asyncOperationOf(step.instruction);
  const int lane = firstLane(step.lanes);
  const auto arrivals = static_cast<u32>(step.source(1)[lane]);
  const auto bytes = static_cast<u32>(step.source(2)[lane]);
  PhaseBarrier& barrier = use.barrier();
  // What comes after the last arrival belongs to the next phase.
  if (barrier.lacking == 0 && arrivals != 0) landCopiesOf(use.owner(), barrier);
  if (arrivals > barrier.lacking) use.fail(surplusText(use));
  if (what == ArriveAndDrop) {
    barrier.lastArrival = {};
  } else if (arrivals != 0) {
    use.checkArrivalsPhase();
    barrier.lastArrival = threadStamp(step, lane);
  }
  if (what == CompleteBytes) {
    barrier.bytes.brought += bytes;
    barrier.bytes.copier = threadStamp(step, lane);
  } else if (bytes != 0) {
    expectBytes(step, barrier, bytes);
  }
  if (what == ArriveAfterCopies) {
    const SharedStamp stamp =
        agentStamp(step, SharedStamp::By::BarrierCopy, barrier.agent, barrier.phase);
    landAsyncCopies(step, stamp);
  }
  if (&use.owner() != &step.block) use.noteVisit(Visitor::Kind::Arrival, threadStamp(step, lane));
  states[lane] = (u64{barrier.lacking} << 1) | (barrier.phase & 1U);
  if (what == ArriveAndDrop) barrier.arrivalsPerPhase -= arrivals;
  barrier.lacking -= arrivals;
}

/// The lanes that have the same address as the first.
Mask sharingFirst(const Located& located, Mask lanes) {
  Mask same = 0;
  for (const int lane : Lanes(lanes))
    if (located.addresses[lane] == located.addresses[firstLane(lanes)]) same |= laneBit(lane);
  return same;
}

bool isPhaseOver(const Step& step, int lane, const PhaseBarrier& barrier) {
  return ((step.source(1)[lane] ^ barrier.phase) & 1U) != 0;
}

/// That of the first lane that has to wait.
const PhaseBarrier& awaitedBarrier(const Step& step) {
  Located located;
  locateBarriers(step, located);
  const PhaseBarrier* awaited = nullptr;
  for (const int lane : Lanes(step.lanes)) {
    awaited = &BarrierUse(step, located.addresses[lane]).barrier();
    if (!isPhaseOver(step, lane, *awaited)) break;
  }
  return *awaited;
}

}  // namespace

void changeBarrier(const Step& step) {
  const AsyncOperation what = asyncOperationOf(step.instruction);
  Located located;
  locateBarriers(step, located);
  for (const size_t index : {1, 2})
    requireDefined(step, step.instruction.sources[index], "as a count for an mbarrier");
  if (what == AsyncOperation::InitBarrier) {
    for (const int lane : Lanes(step.lanes))
      initialiseBarrier(step.with(laneBit(lane)), located.addresses[lane],
                        static_cast<u32>(step.source(1)[lane]));
    return;
  }
  Row states{};
  // The lanes release together, after the last of their accesses.
  Causality& causality = step.block.ordering.causality();
  const VectorClock past = causality.pastUpToNow(step.warp.index);
  for (const int lane : Lanes(step.lanes)) {
    const Step one = step.with(laneBit(lane));
    const BarrierUse use(one, located.addresses[lane]);
    use.checkInitialised();
    changeBarrierFor(one, use, states);
    if (what != AsyncOperation::ExpectBytes) use.barrier().arrived.join(past);
    settlePhase(use.owner(), use.barrier());
  }
  causality.tick();
  for (const int lane : Lanes(what == AsyncOperation::InvalidateBarrier ? step.lanes : 0))
    ownerOf(step, located.addresses[lane])
        .async->barriers.erase(layout::offsetIn(located.addresses[lane]));
  for (const Operand result : step.instruction.results) step.write(result, states);
}

bool passPhase(const Step& step, bool timeUp) {
  Located located;
  locateBarriers(step, located);
  // libcu++ keeps the parity among bit fields that it never sets, as unoptimised code shows.
  if (!step.plan().program->symbols().secondPass())
    requireDefined(step, step.instruction.sources[1], "as the phase to wait for");
  Row over{};
  VectorClock past;
  for (Mask left = step.lanes; left != 0;) {
    const Step some = step.with(sharingFirst(located, left));
    const BarrierUse use(some, located.addresses[firstLane(left)]);
    use.checkInitialised();
    for (const int lane : Lanes(some.lanes)) {
      over[lane] = isPhaseOver(step, lane, use.barrier()) ? 1 : 0;
      if (over[lane] == 0 && !timeUp) return false;
    }
    if ((trueLanes(over) & some.lanes) != 0) past.join(use.barrier().completed);
    left &= ~some.lanes;
  }
  // On a GPU the wait may give up, so a thread that does not test its result learns nothing.
  // Unoptimised code passes the result through memory, where its use cannot be followed.
  if (step.instruction.access.use == Use::Data && !step.plan().program->symbols().secondPass())
    step.block.async->untestedWait = step.site;
  else
    step.block.ordering.causality().acquire(step.warp.index, past);
  step.write(step.instruction.results[0], over);
  return true;
}

SharedStamp reportCopy(const Step& step, u64 address, u32 bytes) {
  Located located;
  locate(step, broadcast(address), {Space::Generic, kBarrierBytes, kBarrierBytes, true}, located);
  const int lane = firstLane(step.lanes);
  if (located.shared == 0)
    step.fail(Fault::Kind::Barrier, lane, "gives a copy an mbarrier outside shared memory.");
  const BarrierUse use(step, address);
  use.checkInitialised();
  PhaseBarrier& barrier = use.barrier();
  const SharedStamp stamp =
      agentStamp(step, SharedStamp::By::BarrierCopy, barrier.agent, barrier.phase);
  SharedStamp lastPhase = stamp;
  if (lastPhase.time-- > 0 && !viewpointOf(step, lane).sees(lastPhase)) barrier.copiedLate = true;
  barrier.bytes.brought += bytes;
  barrier.bytes.copier = stamp;
  if (barrier.bytes.expected == 0) barrier.bytes.expectedAt = step.block.moment();
  barrier.copying = true;
  barrier.arrived.join(step.block.ordering.causality().release(step.warp.index));
  return stamp;
}

void landCopies(Cluster& cluster) {
  for (Block& block : cluster.blocks)
    for (auto& [offset, barrier] : block.async->barriers) landCopiesOf(block, barrier);
}

std::optional<Fault> missingBytesFault(const Step& step) {
  const PhaseBarrier& barrier = awaitedBarrier(step);
  if (barrier.lacking != 0 || barrier.bytes.expected == barrier.bytes.brought) return std::nullopt;
  return wrongBytesFault(step.block, barrier, barrier.bytes);
}

QString phaseWaitText(const Step& step) {
  const PhaseBarrier& barrier = awaitedBarrier(step);
  return QString("at %1%2 for phase %3, which has had %4 of its %5")
      .arg(BarrierUse(step, barrier.address).name(), step.plan().onLine(step.site),
           units::count(barrier.phase), units::count(barrier.arrivalsPerPhase - barrier.lacking),
           units::counted(barrier.arrivalsPerPhase, "arrival"));
}

}  // namespace kernelpad::sim
