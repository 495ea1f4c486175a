#include "core/engine/debugger/optimised_accesses.h"

#include "core/engine/debugger/access_record.h"
#include "core/engine/debugger/view_taker.h"

namespace kernelpad::sim {
namespace {

const WarpAccess::Lane* laneIn(const WarpAccess& access, int lane) {
  const auto found = std::ranges::find(access.lanes, lane, &WarpAccess::Lane::lane);
  return found != access.lanes.end() ? &*found : nullptr;
}

/// Whether, in each lane of `debug`, `real` touches some of the same bytes.
bool standsFor(const WarpAccess& real, const WarpAccess& debug) {
  return real.kind == debug.kind && real.space == debug.space &&
         std::ranges::all_of(debug.lanes, [&](const WarpAccess::Lane& wanted) {
           const WarpAccess::Lane* own = laneIn(real, wanted.lane);
           return own != nullptr && own->offset < wanted.offset + debug.bytes &&
                  wanted.offset < own->offset + real.bytes &&
                  real.arrays[own->array] == debug.arrays[wanted.array];
         });
}

bool areAlike(const WarpAccess& one, const WarpAccess& other) {
  return standsFor(one, other) && standsFor(other, one);
}

/// What the debug build moves at a lane's bytes of `real`. Empty unless it moves them all.
QByteArray movedBy(const QList<WarpAccess>& debug, const WarpAccess& real,
                   const WarpAccess::Lane& own) {
  QByteArray value;
  for (qsizetype before = -1; value.size() > before && value.size() < real.bytes;) {
    before = value.size();
    for (const WarpAccess& each : debug) {
      const WarpAccess::Lane* lane = laneIn(each, own.lane);
      if (lane == nullptr || each.kind != real.kind ||
          each.arrays[lane->array] != real.arrays[own.array])
        continue;
      const qint64 within = own.offset + value.size() - lane->offset;
      if (within >= 0 && within < lane->value.size())
        value += lane->value.mid(within, real.bytes - value.size());
    }
  }
  return value.size() == real.bytes ? value : QByteArray();
}

class AccessMatcher final : public Watcher {
 public:
  AccessMatcher(const SourceMap& map, const DebugView& view)
      : matches(view.accesses.size()), map_(map), view_(view) {}

  void beforeInstruction(const Step& step) override {
    if (sharedArrays) return;
    sharedArrays = sharedArraysOf(step.plan());
    if (view_.accesses.isEmpty()) throw SeenEnough{};
  }
  void afterInstruction(const Step& /*step*/) override {}

  void onAccess(const Step& step, const Located& located, u32 bytes,
                WarpAccess::Kind kind) override {
    if (!isOfWarp(step, view_.place) || !isOnTheLine(step)) return;
    const std::optional<WarpAccess> real = recordAccess(step, located, bytes, kind);
    for (qsizetype index = 0; real && index < view_.accesses.size(); ++index) {
      if (!standsFor(*real, view_.accesses[index])) continue;
      const auto isSame = [&](const WarpAccess& known) {
        return known.lanes[0].offset == real->lanes[0].offset;
      };
      QList<WarpAccess>& found = matches[index];
      const auto known = std::ranges::find_if(found, isSame);
      // In a loop the same bytes may be touched again by other lanes, and the closest match is
      // wanted.
      if (known == found.end() && (found.isEmpty() || found[0].lanes.size() == real->lanes.size()))
        found.append(*real);
      else if (real->lanes.size() < found[0].lanes.size())
        found = {*real};
    }
  }

  /// For each of the view's accesses.
  QList<QList<WarpAccess>> matches;
  std::optional<QList<SharedArray>> sharedArrays;

 private:
  bool isOnTheLine(const Step& step) const {
    const auto [frame, instruction] = usersFrame(map_, &step.frame, &step.instruction);
    const SourceMap::Statement* statement =
        frame != nullptr ? map_.statementOf(*frame->function, *instruction) : nullptr;
    return statement != nullptr && map_.named(statement->at) == view_.frames.first().at;
  }

  const SourceMap& map_;
  const DebugView& view_;
};

/// The arrays keep their contents. One that the debug build does not have alike is left out.
void layOutSharedAs(const QList<SharedArray>& real, DebugView& view) {
  QList<SharedArray> old = std::exchange(view.sharedArrays, {});
  WarpStep& step = view.step;
  const qsizetype bytes = real.isEmpty() ? 0 : real.last().offset + real.last().bytes;
  const QByteArray data = std::exchange(step.shared, QByteArray(bytes, 0));
  const QByteArray written = std::exchange(step.sharedWritten, QByteArray(bytes, 0));
  for (const SharedArray& array : real) {
    const auto same = std::ranges::find_if(old, [&](const SharedArray& each) {
      return each.name == array.name && each.bytes == array.bytes;
    });
    if (same == old.end()) continue;
    step.shared.replace(array.offset, array.bytes, data.mid(same->offset, array.bytes));
    step.sharedWritten.replace(array.offset, array.bytes, written.mid(same->offset, array.bytes));
    view.sharedArrays.append(array);
    old.erase(same);
  }
}

double wasteOf(const WarpAccess& access) {
  if (access.space == WarpAccess::Space::Shared)
    return static_cast<double>(access.wavefronts) /
           static_cast<double>(std::max<qint64>(access.fewestWavefronts, 1));
  std::set<std::pair<qint64, qint64>> pieces;
  const qint64 piece = access.space == WarpAccess::Space::Global ? kSectorSize : 1;
  for (const WarpAccess::Lane& lane : access.lanes) pieces.emplace(lane.array, lane.offset / piece);
  const qint64 fewest = piece == 1 ? 1 : (access.lanes.size() * access.bytes + piece - 1) / piece;
  return std::max(1.0, static_cast<double>(pieces.size()) / static_cast<double>(fewest));
}

}  // namespace

void takeOptimisedAccesses(DebugView& view, Replay& optimised) {
  if (view.accesses.isEmpty() && view.sharedArrays.isEmpty()) return;
  AccessMatcher matcher(*optimised.at(view.place.launch).map, view);
  bool complete = false;
  try {
    complete = optimised.runBlock(view.place.launch, view.place.block, matcher).complete;
  } catch (const Unanswered&) {
    // The optimised code never gets this far, so the accesses stay marked as the debug build's.
    return;
  }
  if (matcher.sharedArrays) layOutSharedAs(*matcher.sharedArrays, view);
  const QList<WarpAccess> debug = std::exchange(view.accesses, {});
  for (qsizetype index = 0; index < debug.size(); ++index) {
    if (matcher.matches[index].isEmpty())
      view.accesses.emplace_back(debug[index]).build =
          complete ? WarpAccess::Build::DebugOnly : WarpAccess::Build::Debug;
    for (WarpAccess real : std::as_const(matcher.matches[index])) {
      // The optimised run's values may be those of another pass of a loop.
      for (WarpAccess::Lane& lane : real.lanes) lane.value = movedBy(debug, real, lane);
      const auto isSame = std::bind_front(areAlike, std::cref(real));
      if (std::ranges::none_of(view.accesses, isSame)) view.accesses.append(real);
    }
  }
}

std::optional<WarpAccess> mostWasteful(const QList<WarpAccess>& accesses) {
  if (accesses.isEmpty()) return std::nullopt;
  return *std::ranges::max_element(accesses, {}, [](const WarpAccess& access) {
    return access.build == WarpAccess::Build::DebugOnly ? 0 : wasteOf(access);
  });
}

}  // namespace kernelpad::sim
