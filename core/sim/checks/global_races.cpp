#include "core/sim/checks/global_races.h"

#include "core/sim/checks/race_report.h"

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
  Footstep step;
  bool sameValue = false;
};

class RaceFinder {
 public:
  RaceFinder(const GlobalAccess& access, Mask changed, const RaceSearch& search)
      : access_(access),
        search_(search),
        changed_(changed),
        shift_(std::countr_zero(access.bytes)) {}

  void run() {
    const int runLanes = layout::kSectorBytes >> shift_;
    const auto runMask = static_cast<Mask>(lowBits(runLanes));
    const Mask following = followingLanes() & access_.lanes;
    for (Mask left = access_.lanes; left != 0;) {
      const int lane = firstLane(left);
      const u32 sector = access_.offsets[lane] / layout::kSectorBytes;
      const u32 byte = access_.offsets[lane] % layout::kSectorBytes;
      if (byte == 0 && (((following >> lane) | 1U) & runMask) == runMask && holdsRuns(sector)) {
        visit({sector, 0, shift_, true, access_.step.movedBy(lane),
               ((changed_ >> lane) & runMask) == 0});
        left &= ~(runMask << lane);
        continue;
      }
      const int shift = finestShift(sector);
      for (u32 cell = byte; cell < byte + access_.bytes; cell += 1U << shift)
        visit({sector, cell, shift, false, access_.step.movedBy(lane), !hasLane(changed_, lane)});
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

  Footstep stepIn(int plane, const Stretch& stretch) const {
    if (!hasLane(search_.history.usedPlanes(), plane)) return {};
    return search_.history.at(plane, stretch.sector).at(stretch.byte);
  }

  void put(int plane, const Stretch& stretch, const Footstep& step) const {
    SectorSteps& steps = search_.history.change(plane, stretch.sector);
    if (stretch.isRun)
      steps.setRun(step, stretch.shift);
    else
      steps.set(stretch.byte, stretch.shift, step, search_.arena);
  }

  void erase(int plane, const Stretch& stretch) const {
    if (stepIn(plane, stretch).exists()) put(plane, stretch, {});
  }

  /// How likely an earlier access is to race with a write that `later` would not race with.
  int remoteness(const Footstep& earlier, const Footstep& later) const {
    if (!earlier.exists() || access_.past.hasWithinBlock(earlier, later)) return 0;
    if (earlier.when.block != later.when.block) return 3;
    return earlier.warp() != later.warp() ? 2 : 1;
  }

  void putInPair(int plane, const Stretch& stretch) const {
    const Footstep last = stepIn(plane, stretch);
    const int distance = remoteness(last, stretch.step);
    if (distance != 0 && distance >= remoteness(stepIn(plane + 1, stretch), stretch.step))
      put(plane + 1, stretch, last);
    put(plane, stretch, stretch.step);
  }

  void visit(const Stretch& stretch) const {
    const Party later{stretch.step, access_.writes};
    for (const int plane :
         Lanes(search_.history.usedPlanes() & ~(later.writes ? 0 : kReadPlanes))) {
      const Party earlier{stepIn(plane, stretch), plane < Plane::Read};
      const RaceCause cause = raceBetween(earlier, later, access_.past, stretch.sameValue);
      if (cause != RaceCause::None) report(cause, earlier, later, stretch);
    }
    if (access_.observes) {
      // The writes to one address have one order, and this access comes after those so far.
      if (stepIn(Plane::Store, stretch).who.manner == Manner::Volatile)
        erase(Plane::Store, stretch);
      erase(Plane::Update, stretch);
      erase(Plane::OtherUpdate, stretch);
    }
    if (!later.writes)
      putInPair(Plane::Read, stretch);
    else if (later.step.who.manner >= Manner::Update)
      putInPair(Plane::Update, stretch);
    else
      put(Plane::Store, stretch, stretch.step);
  }

  [[gnu::noinline]] void report(RaceCause cause, const Party& earlier, const Party& later,
                                const Stretch& stretch) const {
    const Findings::Topic topic{Findings::Check::GlobalRace, later.step.who.site,
                                earlier.step.who.site};
    search_.findings.add(topic, access_.moment, [&] {
      const u32 unit = std::min<u32>(access_.bytes, access_.instruction->mode.type.bytes());
      return describeRace({cause, earlier, later, access_.region,
                           u64{stretch.sector} * layout::kSectorBytes + stretch.byte,
                           unit != 0 ? unit : access_.bytes},
                          search_.plan);
    });
  }

  const GlobalAccess& access_;
  const RaceSearch& search_;
  Mask changed_;
  int shift_;
};

}  // namespace

void findRaces(const GlobalAccess& access, Mask changed, const RaceSearch& search) {
  RaceFinder(access, changed, search).run();
}

}  // namespace kernelpad::sim
