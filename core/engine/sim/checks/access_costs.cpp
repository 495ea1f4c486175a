#include "core/engine/sim/checks/access_costs.h"

#include <algorithm>
#include <utility>

#include "core/engine/sim/memory/layout.h"

namespace kernelpad::sim {
namespace {

constexpr u64 kBanks = 32;
constexpr u64 kBankBytes = 4;

/// Sorts the values unless they are in order, as they mostly are, and drops repeats.
class DistinctValues {
 public:
  DistinctValues(const Offsets& offsets, Mask lanes, u64 unit) {
    bool sorted = true;
    for (const int lane : Lanes(lanes)) {
      const u64 value = offsets[lane] / unit;
      if (count_ > 0 && value == values_[count_ - 1]) continue;
      sorted = sorted && (count_ == 0 || value > values_[count_ - 1]);
      values_[count_++] = value;
    }
    if (sorted) return;
    std::sort(values_.begin(), values_.begin() + count_);
    count_ =
        static_cast<int>(std::unique(values_.begin(), values_.begin() + count_) - values_.begin());
  }

  int count() const { return count_; }
  u64 operator[](int index) const { return values_[index]; }

 private:
  Row values_;
  int count_ = 0;
};

/// The most different words that the lanes want of one bank. Wide accesses are aligned, so their
/// first words conflict exactly when the others do.
int deepestBank(const Offsets& offsets, Mask lanes) {
  std::array<u64, kBanks> wordIn;
  for (const int lane : Lanes(lanes))
    wordIn[offsets[lane] / kBankBytes % kBanks] = offsets[lane] / kBankBytes;
  u64 clash = 0;
  for (const int lane : Lanes(lanes))
    clash |= wordIn[offsets[lane] / kBankBytes % kBanks] ^ (offsets[lane] / kBankBytes);
  if (clash == 0) return 1;

  const DistinctValues words(offsets, lanes, kBankBytes);
  std::array<int, kBanks> depths{};
  for (int index = 0; index < words.count(); ++index) ++depths[words[index] % kBanks];
  return std::ranges::max(depths);
}

/// Whether each lane wants the same address as the lane `distance` from it, if that one is active.
bool pairsUp(const Offsets& offsets, Mask lanes, int distance) {
  for (int lane = 0; lane < kLanes; ++lane) {
    const int partner = lane ^ distance;
    if (hasLane(lanes, lane) && hasLane(lanes, partner) && offsets[lane] != offsets[partner])
      return false;
  }
  return true;
}

SharedCost countWavefronts(const Offsets& offsets, Mask lanes, u32 bytes, SharedRequest request) {
  // A pass moves 128 bytes, so wide accesses take the warp by halves or quarters. Lanes that read
  // in pairs take half the room.
  int group = kLanes / std::max<int>(1, static_cast<int>(bytes / kBankBytes));
  if (group < kLanes && request == SharedRequest::Load &&
      (pairsUp(offsets, lanes, 1) || pairsUp(offsets, lanes, 2)))
    group *= 2;
  SharedCost cost;
  for (int first = 0; first < kLanes; first += group) {
    const Mask part = lanes & static_cast<Mask>(lowBits(group) << first);
    if (part == 0) continue;
    cost.wavefronts += deepestBank(offsets, part);
    ++cost.fewest;
  }
  return cost;
}

/// A request's shape, and what it costs. Moving all lanes by whole lines, or in shared memory by
/// whole words, leaves the cost as it is, so a kernel has few shapes.
template <class Cost>
struct RequestShape {
  /// From the first active lane.
  Offsets distances;
  /// The lanes, the kind of request and the first lane's place in its line or word. Never 0.
  u64 key;
  Cost cost;
};

template <class Count>
auto rememberedCost(const Offsets& offsets, Mask lanes, u32 kind, u32 period, Count count) {
  thread_local std::array<RequestShape<decltype(count())>, 256> shapes{};
  const u32 first = offsets[firstLane(lanes)];
  const u64 key = (u64{lanes} << 32) | (kind << 8) | (first % period);
  u64 hash = key;
  for (const int lane : {1, 16, 31}) hash = mix(hash, offsets[lane] - first);
  auto& shape = shapes[hash >> 56];
  const bool same = vectorised(
      [](const u32* now, u32 origin, u32* __restrict before) {
        u32 differences = 0;
        for (int lane = 0; lane < kLanes; ++lane)
          differences |= std::exchange(before[lane], now[lane] - origin) ^ (now[lane] - origin);
        return differences == 0;
      },
      offsets.data(), first, shape.distances.data());
  if (std::exchange(shape.key, key) != key || !same) shape.cost = count();
  return shape.cost;
}

}  // namespace

GlobalCost globalCost(const Offsets& offsets, Mask lanes) {
  constexpr u32 kLineBytes = 128;
  return rememberedCost(offsets, lanes, 0, kLineBytes, [&] {
    return GlobalCost{DistinctValues(offsets, lanes, layout::kSectorBytes).count(),
                      DistinctValues(offsets, lanes, kLineBytes).count()};
  });
}

int collisionCount(const Offsets& offsets, Mask lanes) {
  return std::popcount(lanes) - DistinctValues(offsets, lanes, 1).count();
}

SharedCost sharedCost(const Offsets& offsets, Mask lanes, u32 bytes, SharedRequest request) {
  return rememberedCost(offsets, lanes, bytes * 4 + static_cast<u32>(request), kBankBytes,
                        [&] { return countWavefronts(offsets, lanes, bytes, request); });
}

}  // namespace kernelpad::sim
