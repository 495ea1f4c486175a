#pragma once

#include <QStringList>

#include <optional>

/// The metrics of a kernel's run. A new one needs an id and a row here, and code that measures it.
namespace kernelpad {

enum class Counter {
  GlobalLoadRequests,
  GlobalLoadSectors,
  GlobalStoreRequests,
  GlobalStoreSectors,
  SharedLoadRequests,
  SharedLoadWavefronts,
  SharedStoreRequests,
  SharedStoreWavefronts,
  BankConflicts,
  Branches,
  DivergentBranches,
  Instructions,
  ActiveLanes,
  Atomics,
  AtomicCollisions,
  Barriers,
};

struct CounterInfo {
  enum class Shown {
    /// It gets a column in CSV, and a line of text and a column in tables where it is above 0.
    Alone,
    /// The text and the pane work it into a figure of theirs, such as sectors a request.
    Combined
  };

  Counter id;
  /// In JSON, CSV, `require` lines and stored runs, so it never changes.
  const char* key;
  const char* name;
  /// A noun in the singular.
  const char* unit;
  /// A sentence.
  const char* meaning;
  Shown shown = Shown::Alone;
  /// False for one that only hardware can measure.
  bool simulated = true;
};

/// In the order of the ids.
inline constexpr CounterInfo kCounters[] = {
    {Counter::GlobalLoadRequests, "global_load_requests", "Global load requests", "request",
     "Loads from global memory, each counted once a warp.", CounterInfo::Shown::Combined},
    {Counter::GlobalLoadSectors, "global_load_sectors", "Global load sectors", "sector",
     "The 32-byte sectors that loads from global memory touch.", CounterInfo::Shown::Combined},
    {Counter::GlobalStoreRequests, "global_store_requests", "Global store requests", "request",
     "Stores to global memory, each counted once a warp.", CounterInfo::Shown::Combined},
    {Counter::GlobalStoreSectors, "global_store_sectors", "Global store sectors", "sector",
     "The 32-byte sectors that stores to global memory touch.", CounterInfo::Shown::Combined},
    {Counter::SharedLoadRequests, "shared_load_requests", "Shared load requests", "request",
     "Loads from shared memory, each counted once a warp.", CounterInfo::Shown::Combined},
    {Counter::SharedLoadWavefronts, "shared_load_wavefronts", "Shared load wavefronts", "wavefront",
     "The passes through the banks that loads from shared memory take.",
     CounterInfo::Shown::Combined},
    {Counter::SharedStoreRequests, "shared_store_requests", "Shared store requests", "request",
     "Stores to shared memory, each counted once a warp.", CounterInfo::Shown::Combined},
    {Counter::SharedStoreWavefronts, "shared_store_wavefronts", "Shared store wavefronts",
     "wavefront", "The passes through the banks that stores to shared memory take.",
     CounterInfo::Shown::Combined},
    {Counter::BankConflicts, "bank_conflicts", "Bank conflicts", "conflict",
     "Wavefronts beyond the fewest that the accesses could take.", CounterInfo::Shown::Combined},
    {Counter::Branches, "branches", "Branches", "branch", "Branches, each counted once a warp.",
     CounterInfo::Shown::Combined},
    {Counter::DivergentBranches, "divergent_branches", "Divergent branches", "branch",
     "Branches at which the lanes of a warp go different ways.", CounterInfo::Shown::Combined},
    {Counter::Instructions, "instructions", "PTX instructions", "instruction",
     "PTX instructions, each counted once a warp.", CounterInfo::Shown::Combined},
    {Counter::ActiveLanes, "active_lanes", "Active lanes", "lane",
     "The lanes that were active, summed over all instructions.", CounterInfo::Shown::Combined},
    {Counter::Atomics, "atomics", "Atomics", "atomic",
     "Atomic operations on shared or global memory, one for each lane.",
     CounterInfo::Shown::Combined},
    {Counter::AtomicCollisions, "atomic_collisions", "Collisions", "collision",
     "Atomics that must wait for a lower lane of their warp with the same address.",
     CounterInfo::Shown::Combined},
    {Counter::Barriers, "barriers", "Barriers", "warp arrival",
     "Arrivals at a barrier of the block, each counted once a warp."},
};

constexpr const CounterInfo& infoOf(Counter id) { return kCounters[static_cast<size_t>(id)]; }

std::optional<Counter> counterWithKey(const QString& key);
QStringList counterKeys();

}  // namespace kernelpad
