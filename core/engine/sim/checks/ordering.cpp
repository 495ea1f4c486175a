#include "core/engine/sim/checks/ordering.h"

#include <algorithm>

namespace kernelpad::sim {
namespace {

void advanceTo(Row& clock, const Row& other) {
  for (int index = 0; index < kLanes; ++index) clock[index] = std::max(clock[index], other[index]);
}

}  // namespace

bool Ordering::synchronised(AccessRecord earlier, int thread) const {
  const int warp = thread / kLanes;
  if (earlier.time() < ofWarps_[warp][earlier.warp()]) return true;
  return earlier.warp() == warp && thread < std::ssize(ofLanes_) &&
         earlier.time() < ofLanes_[thread][earlier.thread() % kLanes];
}

void Ordering::syncWarps(Mask arrived, Mask waiting) {
  ++now_;
  causality_.syncWarps(arrived, waiting);
  Clock joint{};
  for (const int warp : Lanes(arrived)) {
    advanceTo(joint, ofWarps_[warp]);
    joint[warp] = now_;
  }
  for (const int warp : Lanes(waiting)) advanceTo(ofWarps_[warp], joint);
}

void Ordering::syncLanes(int warp, Mask lanes, bool wholeWarp) {
  ++now_;
  causality_.syncLanes(warp, lanes, wholeWarp);
  if (wholeWarp) {
    ofWarps_[warp][warp] = now_;
    return;
  }
  const size_t first = static_cast<size_t>(warp) * kLanes;
  ofLanes_.resize(std::max(ofLanes_.size(), first + kLanes));
  Clock joint{};
  for (const int lane : Lanes(lanes)) {
    advanceTo(joint, ofLanes_[first + lane]);
    joint[lane] = now_;
  }
  for (const int lane : Lanes(lanes)) ofLanes_[first + lane] = joint;
}

void Ordering::release(int warp) {
  advanceTo(released_, ofWarps_[warp]);
  released_[warp] = ++now_;
}

void Ordering::acquire(int warp) { advanceTo(ofWarps_[warp], released_); }

}  // namespace kernelpad::sim
