#pragma once

#include <deque>

#include "core/engine/sim/checks/access_history.h"
#include "core/engine/sim/effects/global_writer.h"
#include "core/engine/sim/effects/written_bytes.h"

namespace kernelpad::sim {

/// Global memory as one launch changes it, with what the race check remembers of that.
class GlobalState {
 public:
  /// Who performs an access.
  struct Caller {
    Findings& findings;
    /// The host thread's place in the pool.
    int worker = 0;
  };

  GlobalState(const Plan& plan, int workers);

  /// Whether the launch may write to it. Reads of any other need no thought.
  bool follows(const Region& region) const {
    return region.slot < buffers_.size() && buffers_[region.slot].followed != nullptr;
  }
  /// For a write that the plan did not foresee. No block may be running ahead.
  void follow(const Region& region);
  size_t followedCount() const { return followed_; }

  /// Makes the access, to a buffer that it follows, and checks it. Returns whether any byte
  /// changed. Several threads may do so at once, for different sectors.
  bool perform(const GlobalAccess& access, const Payload& payload, const Caller& caller,
               const Exchange& exchange = {});

  /// All that the launch has written, if the plan notes that. Each region's part is in order.
  std::vector<DeviceSpan> written() const;

  /// Only for a block that has its turn.
  Signals& sent() { return signals_; }

 private:
  struct Buffer {
    const Region* followed = nullptr;
    /// Null where races are not looked for.
    std::unique_ptr<AccessHistory> history;
    /// Null unless the plan notes writes.
    std::unique_ptr<WrittenBytes> written;
  };

  const Plan* plan_;
  /// By slot.
  std::vector<Buffer> buffers_;
  size_t followed_ = 0;
  /// One for each worker. They hold parts of the histories.
  std::deque<std::pmr::monotonic_buffer_resource> arenas_;
  Signals signals_;
};

}  // namespace kernelpad::sim
