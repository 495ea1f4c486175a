#pragma once

#include <atomic>

#include "core/engine/device/workload.h"
#include "core/engine/sim/checks/global_access.h"

namespace kernelpad::sim {

/// Which bytes of one region a launch has written.
class WrittenBytes {
 public:
  explicit WrittenBytes(u64 bytes)
      : pageCount_(bytes / kPageBytes + 1),
        sectors_(pageCount_ * kSectorsInPage),
        pages_(pageCount_) {}

  /// Several threads may call it at once, for different sectors.
  void add(const GlobalAccess& access) {
    for (const int lane : Lanes(access.lanes)) {
      const u32 offset = access.offsets[lane];
      sectors_[offset / layout::kSectorBytes] |= static_cast<u32>(lowBits(access.bytes))
                                                 << offset % layout::kSectorBytes;
      std::atomic_ref(pages_[offset / kPageBytes]).store(1, std::memory_order_relaxed);
    }
  }

  /// In order, and with neighbours joined.
  void appendTo(std::vector<DeviceSpan>& spans, u64 base) const {
    const size_t first = spans.size();
    const auto append = [&](u64 address, int bytes) {
      if (spans.size() == first || spans.back().address + spans.back().bytes != address)
        spans.push_back({address, 0});
      spans.back().bytes += bytes;
    };
    for (u64 page = 0; page < pageCount_; ++page) {
      if (pages_[page] == 0) continue;
      for (u64 sector = page * kSectorsInPage; sector < (page + 1) * kSectorsInPage; ++sector) {
        for (u64 bits = sectors_[sector]; bits != 0;) {
          const int start = std::countr_zero(bits);
          const int count = std::countr_one(bits >> start);
          append(base + sector * layout::kSectorBytes + start, count);
          bits &= ~(lowBits(count) << start);
        }
      }
    }
  }

 private:
  static constexpr u64 kSectorsInPage = 256;
  static constexpr u64 kPageBytes = kSectorsInPage * layout::kSectorBytes;

  u64 pageCount_;
  /// A bit for each byte.
  ZeroedArray<u32> sectors_;
  /// Whether any of its sectors is written, so that a small launch on a large buffer stays quick.
  ZeroedArray<u8> pages_;
};

}  // namespace kernelpad::sim
