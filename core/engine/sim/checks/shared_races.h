#pragma once

#include "core/engine/sim/checks/ordering.h"

namespace kernelpad::sim {

/// How bad it is for two accesses to shared memory to be unordered, if at least one writes.
enum class Clash : u8 { None, Mild, Race };

inline Clash clashOf(Strength first, Strength second, bool bothWrite) {
  const auto [weaker, stronger] = std::minmax(first, second);
  if (weaker != Strength::Plain && stronger != Strength::Volatile) return Clash::None;
  // A compare-and-swap loop starts from a plain read, whose value it then verifies.
  if (stronger == Strength::CompareAndSwap && !bothWrite) return Clash::None;
  return weaker == Strength::Volatile ? Clash::Mild : Clash::Race;
}

/// Remembers the last accesses to each part of a block's shared memory, to find those that race.
///
/// Between two barriers most kernels only read, or only write, each part. So reads wait in a log,
/// which is looked at only if a write comes near them before the next barrier.
class SharedRaces {
 public:
  struct Request {
    const Offsets& offsets;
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

  /// In unoptimised code, threads that all store one value also read it back, which is harmless.
  SharedRaces(u64 bytes, bool unoptimised)
      : unoptimised_(unoptimised),
        cells_((bytes + 3) / 4),
        chunkShift_(std::max(4, 64 - std::countl_zero(bytes / 64))) {}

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

  struct LoggedRead {
    Offsets offsets;
    Mask lanes;
    u32 bytes;
    AccessRecord record;
  };

  /// Forgets what lies before the last barrier, and returns the chunks that the request spans.
  u64 begin(const Request& request, const Ordering& ordering);
  void enterLog();
  /// Cells are words until a narrower access needs them to be bytes.
  void refineFor(u32 bytes);

  bool unoptimised_;
  std::vector<Cell> cells_;
  int cellShift_ = 2;
  /// Shared memory is cut into at most 64 chunks, each a bit in the masks below.
  int chunkShift_;
  /// The barrier since which these hold.
  u64 barrier_ = 0;
  u64 writtenChunks_ = 0;
  u64 loggedChunks_ = 0;
  std::vector<LoggedRead> log_;
};

}  // namespace kernelpad::sim
