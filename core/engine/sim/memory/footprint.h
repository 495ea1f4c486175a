#pragma once

#include <unordered_map>
#include <utility>

#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {

/// The sectors of global memory that some blocks have read, and those that they have written.
class Footprint {
 public:
  /// How later blocks stand to those before them.
  struct Overlap {
    /// They touched a sector that the earlier ones did.
    bool any = false;
    /// They read one that the earlier ones wrote.
    bool stale = false;
  };

  /// Returns whether any of the sectors had been written.
  bool add(const Row& addresses, Mask lanes, bool writes) {
    bool written = false;
    const auto enter = [&](u64 index, u64 sectors) {
      Page& page = pages_[index];
      written = written || (page.written & sectors) != 0;
      auto& touched = writes ? page.written : page.read;
      touched |= sectors;
    };
    // Neighbouring lanes in one page are entered together.
    u64 page = addresses[firstLane(lanes)] / kPageBytes;
    u64 sectors = 0;
    for (const int lane : Lanes(lanes)) {
      if (addresses[lane] / kPageBytes != page) enter(page, std::exchange(sectors, 0));
      page = addresses[lane] / kPageBytes;
      sectors |= u64{1} << (addresses[lane] % kPageBytes / layout::kSectorBytes);
    }
    enter(page, sectors);
    return written;
  }

  Overlap add(const Footprint& later) {
    Overlap overlap;
    for (const auto& [index, theirs] : later.pages_) {
      Page& ours = pages_[index];
      overlap.any |= ((ours.read | ours.written) & (theirs.read | theirs.written)) != 0;
      overlap.stale |= (ours.written & theirs.read) != 0;
      ours.read |= theirs.read;
      ours.written |= theirs.written;
    }
    return overlap;
  }

  void clear() { pages_.clear(); }

 private:
  static constexpr u64 kPageBytes = 64 * layout::kSectorBytes;

  /// A bit for each sector.
  struct Page {
    u64 read = 0;
    u64 written = 0;
  };

  std::unordered_map<u64, Page> pages_;
};

}  // namespace kernelpad::sim
