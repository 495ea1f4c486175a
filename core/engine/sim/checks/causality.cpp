#include "core/engine/sim/checks/causality.h"

#include <algorithm>
#include <utility>

namespace kernelpad::sim {
namespace {

/// A clock has a key for each warp of a block, and this one for the whole block.
constexpr int kWholeBlock = kMaxWarps;

u64 clockKey(u32 block, int warp) { return u64{block} * 2 * kMaxWarps + warp; }

}  // namespace

bool hasHeardOf(const VectorClock& clock, const AccessStamp& earlier) {
  return earlier.when.time < clock.at(clockKey(earlier.when.block, kWholeBlock)) ||
         earlier.when.time < clock.at(clockKey(earlier.when.block, earlier.warp()));
}

void Causality::Heard::join(const Heard& other) {
  known.join(other.known);
  pending.join(other.pending);
  meant.join(other.meant);
  toBlock.join(other.toBlock);
  toDevice.join(other.toDevice);
}

void Causality::start(u64 block, size_t warps, bool exact) {
  exact_ = exact;
  block_ = static_cast<u32>(block);
  now_ = 1;
  barrier_ = 0;
  quiet_ = true;
  warps_.clear();
  warps_.resize(warps);
  if (!signals_.empty()) signals_ = {};
}

Past Causality::pastOf(int warp) const {
  const WarpState& state = warps_[warp];
  return {std::max(barrier_, state.blockHorizon), state.warpHorizon, state.groups,
          state.heard.known, state.heard.meant};
}

void Causality::share(Mask from, Mask to) {
  if (quiet_) return;
  Heard joint;
  const Heard* last = nullptr;
  for (const int warp : Lanes(from)) {
    // Most warps have heard nothing since they last met.
    if (last == nullptr || warps_[warp].heard != *last) joint.join(warps_[warp].heard);
    last = &warps_[warp].heard;
  }
  for (const int warp : Lanes(to)) {
    if (hasLane(from, warp))
      warps_[warp].heard = joint;
    else
      warps_[warp].heard.join(joint);
    // A lock that is held across a barrier is the block's, and the barrier orders its use.
    warps_[warp].holders = 0;
  }
}

void Causality::syncBlock() {
  barrier_ = ++now_;
  const auto all = static_cast<Mask>(lowBits(warps_.size()));
  share(all, all);
}

void Causality::syncWarps(Mask arrived, Mask waiting) {
  VectorClock joint;
  for (const int warp : Lanes(exact_ ? arrived : 0)) joint.join({clockKey(block_, warp), now_ + 1});
  ++now_;
  for (const int warp : Lanes(waiting)) {
    if (exact_)
      acquire(warp, joint);
    else
      warps_[warp].blockHorizon = now_;
  }
  share(arrived, waiting);
}

VectorClock Causality::pastUpToNow(int warp) const {
  const WarpState& state = warps_[warp];
  VectorClock past(clockKey(block_, warp), now_ + 1);
  if (const u32 horizon = std::max(barrier_, state.blockHorizon); horizon != 0)
    past.join({clockKey(block_, kWholeBlock), horizon});
  past.join(state.heard.known);
  return past;
}

void Causality::syncLanes(int warp, Mask lanes, bool wholeWarp) {
  WarpState& state = warps_[warp];
  ++now_;
  if (wholeWarp) {
    state.warpHorizon = now_;
    state.groups = {};
    return;
  }
  // Groups that meet become one, as does the oldest if there is no room: too much order is safe.
  for (LaneGroup& group : state.groups)
    if ((group.lanes & lanes) != 0) lanes |= std::exchange(group, {}).lanes;
  LaneGroup& oldest = *std::ranges::min_element(state.groups, {}, &LaneGroup::time);
  oldest = {oldest.lanes | lanes, now_};
}

void Causality::fence(int warp, bool blockScope) {
  quiet_ = false;
  WarpState& state = warps_[warp];
  Heard& heard = state.heard;
  if (!blockScope) heard.known.join(heard.pending);
  state.hold = std::max(state.hold, blockScope ? LockState::BlockFenced : LockState::DeviceFenced);
  heard.toBlock.join(release(warp));
  if (!blockScope) heard.toDevice = heard.toBlock;
}

void Causality::send(int warp, u64 word, const Access& access, Signals* launch) {
  const Heard& heard = warps_[warp].heard;
  signals_[word].released.join(heard.toBlock);
  if (launch == nullptr) return;
  Signal& signal = (*launch)[word];
  if (!access.blockScope) signal.released.join(heard.toDevice);
  signal.meant.join(heard.toBlock);
}

void Causality::receive(int warp, u64 word, const Access& access, const Signals* launch) {
  Heard& heard = warps_[warp].heard;
  if (const auto near = signals_.find(word); near != signals_.end())
    heard.known.join(near->second.released);
  if (launch == nullptr) return;
  const auto far = launch->find(word);
  if (far == launch->end()) return;
  quiet_ = false;
  heard.meant.join(far->second.meant);
  if (access.blockScope) return;
  // CUDA's own samples count on a classic atomic or a volatile load to acquire without a fence.
  const bool acquires =
      access.semantics != Semantics::Relaxed && access.semantics != Semantics::Release;
  VectorClock& clock = acquires ? heard.known : heard.pending;
  clock.join(far->second.released);
}

void Causality::takeLock(int warp, int lane, u64 address, const Access& access) {
  quiet_ = false;
  WarpState& state = warps_[warp];
  state.holders |= laneBit(lane);
  locks_.resize(warps_.size() * kLanes);
  locks_[warp * kLanes + lane] = address;
  state.hold = LockState::Unfenced;
  if (access.semantics == Semantics::Acquire || access.semantics == Semantics::AcquireRelease)
    state.hold = access.blockScope ? LockState::BlockFenced : LockState::DeviceFenced;
}

}  // namespace kernelpad::sim
