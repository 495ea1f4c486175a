#pragma once

#include <QList>

#include "core/base/fields.h"

namespace kernelpad {

/// What the simulator counts. A request is one memory instruction of one warp.
struct Counts {
  qint64 globalLoadRequests = 0;
  qint64 globalLoadSectors = 0;
  qint64 globalStoreRequests = 0;
  qint64 globalStoreSectors = 0;
  qint64 sharedLoadRequests = 0;
  qint64 sharedLoadWavefronts = 0;
  qint64 sharedStoreRequests = 0;
  qint64 sharedStoreWavefronts = 0;
  /// Wavefronts beyond the fewest that the accesses could take.
  qint64 bankConflicts = 0;
  qint64 branches = 0;
  qint64 divergentBranches = 0;
  /// PTX instructions, each counted once a warp.
  qint64 instructions = 0;
  /// Summed over those instructions.
  qint64 activeLanes = 0;
  /// Atomic operations on shared or global memory, one for each lane.
  qint64 atomics = 0;
  /// Those on an address that a lower lane of the same request has too, so that they must queue.
  qint64 atomicCollisions = 0;
  /// Arrivals at a barrier of the block, each counted once a warp.
  qint64 barriers = 0;

  KERNELPAD_FIELDS(globalLoadRequests, globalLoadSectors, globalStoreRequests, globalStoreSectors,
                   sharedLoadRequests, sharedLoadWavefronts, sharedStoreRequests,
                   sharedStoreWavefronts, bankConflicts, branches, divergentBranches, instructions,
                   activeLanes, atomics, atomicCollisions, barriers)

  qint64 globalSectors() const { return globalLoadSectors + globalStoreSectors; }

  Counts& operator+=(const Counts& other) {
    std::apply(
        [&](auto&... sums) {
          std::apply([&](auto... parts) { ((sums += parts), ...); }, other.fields());
        },
        fields());
    return *this;
  }
};

/// By their names in JSON, which `require` lines use too.
inline constexpr std::pair<const char*, qint64 Counts::*> kNamedCounts[] = {
    {"global_load_requests", &Counts::globalLoadRequests},
    {"global_load_sectors", &Counts::globalLoadSectors},
    {"global_store_requests", &Counts::globalStoreRequests},
    {"global_store_sectors", &Counts::globalStoreSectors},
    {"shared_load_requests", &Counts::sharedLoadRequests},
    {"shared_load_wavefronts", &Counts::sharedLoadWavefronts},
    {"shared_store_requests", &Counts::sharedStoreRequests},
    {"shared_store_wavefronts", &Counts::sharedStoreWavefronts},
    {"bank_conflicts", &Counts::bankConflicts},
    {"branches", &Counts::branches},
    {"divergent_branches", &Counts::divergentBranches},
    {"instructions", &Counts::instructions},
    {"active_lanes", &Counts::activeLanes},
    {"atomics", &Counts::atomics},
    {"atomic_collisions", &Counts::atomicCollisions},
    {"barriers", &Counts::barriers}};

struct LineCounts {
  /// In the user's file, from 1. Work done in a header counts at the line that called it.
  int line = 0;
  Counts counts;

  KERNELPAD_FIELDS(line, counts)
};

struct Profile {
  Counts total;
  /// In order of line.
  QList<LineCounts> lines;

  KERNELPAD_FIELDS(total, lines)
};

}  // namespace kernelpad
