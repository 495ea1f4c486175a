#pragma once

#include <array>

#include "core/model/counts.h"

namespace kernelpad::sim {

/// What the simulator has counted at one site: plain integers, as every instruction adds to them.
class SiteCounts {
 public:
  qint64& operator[](Counter id) { return values_[static_cast<size_t>(id)]; }
  qint64 operator[](Counter id) const { return values_[static_cast<size_t>(id)]; }

  SiteCounts& operator+=(const SiteCounts& other) {
    for (size_t at = 0; at < values_.size(); ++at) values_[at] += other.values_[at];
    return *this;
  }

  Counts forProfile() const {
    Counts counts;
    for (const CounterInfo& info : kCounters) {
      if (info.simulated) counts[info.id] = static_cast<double>((*this)[info.id]);
    }
    return counts;
  }

 private:
  /// Each block has a set of these, so the metrics that only hardware measures get no room.
  static constexpr size_t kSlots = [] {
    size_t count = 0;
    for (const CounterInfo& info : kCounters) {
      if (info.simulated) count = static_cast<size_t>(info.id) + 1;
    }
    return count;
  }();

  std::array<qint64, kSlots> values_{};
};

}  // namespace kernelpad::sim
