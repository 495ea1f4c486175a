#pragma once

#include "core/sim/checks/ordering.h"

namespace kernelpad::sim {

/// Remembers the last accesses to each part of a block's shared memory, to find those that race.
class SharedRaces {
 public:
  struct Request {
    const Row& offsets;
    Mask lanes;
    u32 bytes;
    /// For lane 0.
    AccessRecord record;
  };

  struct Race {
    AccessRecord earlier;
    bool earlierWrote = false;
    int lane = 0;
    /// Both accesses are volatile, which works while a warp runs in step.
    bool mild = false;
  };

  explicit SharedRaces(u64 bytes) : cells_((bytes + 3) / 4) {}

  /// These return the first of the worst races that the request has.
  std::optional<Race> read(const Request& request, const Ordering& ordering);
  /// Lanes that store what is there already do not race with whoever stored it.
  std::optional<Race> write(const Request& request, Mask unchanged, const Ordering& ordering);

 private:
  struct Cell {
    AccessRecord write;
    /// The last read, and one by another thread: of another warp if there was one.
    AccessRecord read;
    AccessRecord otherRead;
  };

  /// Cells are words until a narrower access needs them to be bytes.
  void refineFor(u32 bytes);

  std::vector<Cell> cells_;
  int cellShift_ = 2;
};

}  // namespace kernelpad::sim
