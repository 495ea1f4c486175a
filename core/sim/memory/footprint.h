#pragma once

#include <algorithm>
#include <unordered_map>

#include "core/sim/memory/layout.h"

namespace kernelpad::sim {

/// A set of sectors of global memory.
class Footprint {
 public:
  void add(const Row& addresses, Mask lanes) {
    forEachPage(addresses, lanes, [this](u64 page, u64 sectors) { pages_[page] |= sectors; });
  }

  void add(const Footprint& other) {
    for (const auto& [page, sectors] : other.pages_) pages_[page] |= sectors;
  }

  bool touches(const Row& addresses, Mask lanes) const {
    if (pages_.empty()) return false;
    bool touched = false;
    forEachPage(addresses, lanes,
                [&](u64 page, u64 sectors) { touched = touched || has(page, sectors); });
    return touched;
  }

  bool touches(const Footprint& other) const {
    return std::ranges::any_of(other.pages_,
                               [this](const auto& page) { return has(page.first, page.second); });
  }

  void clear() { pages_.clear(); }

 private:
  static constexpr u64 kPageBytes = 64 * layout::kSectorBytes;

  bool has(u64 page, u64 sectors) const {
    const auto found = pages_.find(page);
    return found != pages_.end() && (found->second & sectors) != 0;
  }

  /// Neighbouring lanes in one page are visited together.
  template <class Visit>
  static void forEachPage(const Row& addresses, Mask lanes, Visit visit) {
    u64 page = 0;
    u64 sectors = 0;
    for (const int lane : Lanes(lanes)) {
      if (addresses[lane] / kPageBytes != page && sectors != 0)
        visit(page, std::exchange(sectors, 0));
      page = addresses[lane] / kPageBytes;
      sectors |= u64{1} << (addresses[lane] % kPageBytes / layout::kSectorBytes);
    }
    if (sectors != 0) visit(page, sectors);
  }

  /// A bit for each sector of a page.
  std::unordered_map<u64, u64> pages_;
};

}  // namespace kernelpad::sim
