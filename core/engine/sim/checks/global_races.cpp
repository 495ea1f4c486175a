#include "core/engine/sim/checks/global_races.h"

#include "core/engine/sim/checks/access_costs.h"
#include "core/engine/sim/checks/race_report.h"

namespace kernelpad::sim {
namespace {

using Plane = AccessHistory::Plane;

constexpr u32 kReadPlanes = laneBit(Plane::Read) | laneBit(Plane::OtherRead);

/// Bytes of one sector that all stand alike: a cell of one lane, or a run of lanes that fills it.
struct Stretch {
  u32 sector = 0;
  u32 byte = 0;
  /// Of the cell, or of each lane of the run.
  int shift = 0;
  bool isRun = false;
  /// Of its first lane.
  AccessStamp step;
  bool sameValue = false;
};

/// 1 within a warp, 2 within a block, and else 3.
int distanceBetween(const AccessStamp& a, const AccessStamp& b) {
  if (a.when.block != b.when.block) return 3;
  return a.warp() != b.warp() ? 2 : 1;
}

Plane planeOf(const GlobalAccess& access) {
  if (!access.writes) return Plane::Read;
  return access.step.who.sync >= SyncKind::Update ? Plane::Update : Plane::Store;
}

class RaceFinder {
 public:
  RaceFinder(const GlobalAccess& access, Mask changed, const u8* stored, const RaceSearch& search)
      : access_(access),
        search_(search),
        changed_(changed),
        stored_(stored),
        shift_(std::countr_zero(access.bytes)),
        plane_(planeOf(access)) {}

  void run() {
    const u64 runLanes = layout::kSectorBytes >> shift_;
    const auto runMask = static_cast<Mask>(lowBits(runLanes));
    const Mask following = access_.oneThread ? 0 : followingLanes() & access_.lanes;
    for (Mask left = access_.lanes; left != 0;) {
      const int lane = firstLane(left);
      const u32 sector = access_.offsets[lane] / layout::kSectorBytes;
      const u32 byte = access_.offsets[lane] % layout::kSectorBytes;
      search_.history.change(plane_, sector).touch();
      if (byte == 0 && (((following >> lane) | 1U) & runMask) == runMask && holdsRuns(sector)) {
        visit({sector, 0, shift_, true, access_.step.movedBy(lane),
               ((changed_ >> lane) & runMask) == 0});
        left &= ~(runMask << lane);
        continue;
      }
      const int shift = finestShift(sector);
      for (u32 cell = byte; cell < byte + access_.bytes; cell += 1U << shift)
        visit({sector, cell, shift, false, access_.stepOf(lane), !hasLane(changed_, lane)});
      left &= left - 1;
    }
  }

 private:
  /// The lanes whose bytes come right after those of the lane before.
  Mask followingLanes() const {
    return vectorised(
        [](const u32* offsets, u32 bytes) {
          Mask lanes = 0;
          for (int lane = 1; lane < kLanes; ++lane)
            lanes |= static_cast<Mask>(offsets[lane] - offsets[lane - 1] == bytes) << lane;
          return lanes;
        },
        access_.offsets.data(), access_.bytes);
  }

  bool holdsRuns(u32 sector) const {
    bool runs = true;
    for (const int plane : Lanes(search_.history.usedPlanes()))
      runs = runs && search_.history.at(plane, sector).isRunOf(shift_);
    return runs;
  }

  int finestShift(u32 sector) const {
    int shift = shift_;
    for (const int plane : Lanes(search_.history.usedPlanes()))
      shift = std::min(shift, search_.history.at(plane, sector).shift());
    return shift;
  }

  AccessStamp stepIn(int plane, const Stretch& stretch) const {
    if (!hasLane(search_.history.usedPlanes(), plane)) return {};
    return search_.history.at(plane, stretch.sector).at(stretch.byte);
  }

  void put(int plane, const Stretch& stretch, const AccessStamp& step) const {
    SectorSteps& steps = search_.history.change(plane, stretch.sector);
    if (stretch.isRun)
      steps.setRun(step, stretch.shift);
    else
      steps.set(stretch.byte, stretch.shift, step, search_.arena);
  }

  /// How likely an earlier access is to race with a write that `later` would not race with.
  int remoteness(const AccessStamp& earlier, const AccessStamp& later) const {
    if (!earlier.exists() || access_.past.hasWithinBlock(earlier, later)) return 0;
    return distanceBetween(earlier, later);
  }

  void putInPair(int plane, const Stretch& stretch) const {
    const AccessStamp last = stepIn(plane, stretch);
    const int distance = remoteness(last, stretch.step);
    if (distance != 0 && distance >= remoteness(stepIn(plane + 1, stretch), stretch.step))
      put(plane + 1, stretch, last);
    put(plane, stretch, stretch.step);
  }

  /// Whether lanes store one value together, as to raise a flag or to give a warp's sum. Lanes that
  /// each store a value of their own, over the same from another thread, have a wrong index.
  bool announces() const {
    if (!announces_) {
      const auto valueOf = [&](int lane) { return stored_ + size_t{access_.bytes} * lane; };
      bool uniform = true;
      for (const int lane : Lanes(access_.lanes))
        uniform = uniform &&
                  std::memcmp(valueOf(lane), valueOf(firstLane(access_.lanes)), access_.bytes) == 0;
      announces_ = uniform || collisionCount(access_.offsets, access_.lanes) != 0;
    }
    return *announces_;
  }

  void visit(const Stretch& stretch) const {
    const RacingAccess later{stretch.step, access_.writes};
    const u32 planes = search_.history.usedPlanes() & ~(later.writes ? 0 : kReadPlanes);
    for (const int plane : Lanes(planes)) {
      const RacingAccess earlier{stepIn(plane, stretch), plane < Plane::Read};
      if (!earlier.step.exists()) continue;
      const bool harmless =
          plane_ == Plane::Store && plane <= Plane::OtherStore && stretch.sameValue && announces();
      const RaceCause cause = raceBetween(earlier, later, access_.past, harmless);
      if (cause != RaceCause::None) report(cause, earlier, later, stretch);
    }
    // The writes to one address have one order, and an observer comes after those so far.
    for (const int plane : Lanes(access_.observes ? planes & ~kReadPlanes : 0))
      if (stepIn(plane, stretch).who.sync >= SyncKind::Volatile) put(plane, stretch, {});
    putInPair(plane_, stretch);
  }

  [[gnu::noinline]] void report(RaceCause cause, const RacingAccess& earlier,
                                const RacingAccess& later, const Stretch& stretch) const {
    const Findings::Topic topic{Findings::Check::GlobalRace, later.step.who.site,
                                earlier.step.who.site, distanceBetween(earlier.step, later.step)};
    search_.findings.add(topic, access_.moment, [&] {
      const u32 unit = std::min<u32>(access_.bytes, access_.instruction->mode.type.bytes());
      return describeRace(
          {cause, earlier, later, access_.region,
           u64{stretch.sector} * layout::kSectorBytes + stretch.byte,
           unit != 0 ? unit : access_.bytes, stretch.sameValue, access_.followsAPoll},
          search_.plan);
    });
  }

  const GlobalAccess& access_;
  const RaceSearch& search_;
  Mask changed_;
  const u8* stored_;
  mutable std::optional<bool> announces_;
  int shift_;
  Plane plane_;
};

}  // namespace

void findRaces(const GlobalAccess& access, Mask changed, const u8* stored,
               const RaceSearch& search) {
  RaceFinder(access, changed, stored, search).run();
}

}  // namespace kernelpad::sim
