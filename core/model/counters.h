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
  ExcessSectors,
  ScatteredSectors,
  GlobalLines,
  LocalSectors,
  SharedAtomics,
  RepeatedAtomics,
  DoubleInstructions,
  DoubleConversions,
  BarrierWait,
  TextureRequests,
  GlobalSectors,
  SharedWavefronts,
  Cycles,
  ActiveCycles,
  BusiestSmCycles,
  AchievedOccupancy,
  SmThroughput,
  IssueThroughput,
  Fp32Throughput,
  IntegerThroughput,
  Fp64Throughput,
  SpecialThroughput,
  TensorThroughput,
  SharedThroughput,
  L1Throughput,
  L2Throughput,
  AtomicThroughput,
  DramThroughput,
  L1Sectors,
  L1HitRate,
  L2Sectors,
  L2HitRate,
  L2ReadBytes,
  L2WriteBytes,
  DramReadBytes,
  DramWriteBytes,
  Samples,
  StallLongScoreboard,
  StallShortScoreboard,
  StallMemoryThrottle,
  StallMioThrottle,
  StallMathThrottle,
  StallWait,
  StallBarrier,
  StallMembar,
  StallFetch,
  StallNotSelected,
  StallSelected,
  StallOther,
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
  /// A noun in the singular, or "%".
  const char* unit;
  /// A sentence.
  const char* meaning;
  Shown shown = Shown::Alone;
  /// False for one that only hardware can measure.
  bool simulated = true;
  /// A percentage has one, by which it is averaged over launches. Any other metric is summed.
  std::optional<Counter> weight;
};

constexpr CounterInfo hardwareCounter(Counter id, const char* key, const char* name,
                                      const char* unit, const char* meaning,
                                      std::optional<Counter> weight = std::nullopt) {
  return {id, key, name, unit, meaning, CounterInfo::Shown::Combined, false, weight};
}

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
    {Counter::Instructions, "instructions", "Instructions", "instruction",
     "Instructions, each counted once a warp: of PTX in the simulator, and of SASS on a GPU.",
     CounterInfo::Shown::Combined},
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
    {Counter::ExcessSectors, "excess_sectors", "Wasted sectors", "sector",
     "Sectors of global memory beyond the fewest that the accesses could take.",
     CounterInfo::Shown::Combined},
    {Counter::ScatteredSectors, "scattered_sectors", "Scattered sectors", "sector",
     "The different sectors that each block's wasteful accesses touch, which no cache can spare "
     "it.",
     CounterInfo::Shown::Combined},
    {Counter::GlobalLines, "global_lines", "Cache lines", "line",
     "The 128-byte lines of global memory that accesses touch. L1 looks up one at a time.",
     CounterInfo::Shown::Combined},
    {Counter::LocalSectors, "local_sectors", "Local sectors", "sector",
     "The 32-byte sectors that accesses to local memory touch.", CounterInfo::Shown::Combined},
    {Counter::SharedAtomics, "shared_atomics", "Shared atomics", "atomic",
     "Atomic operations on shared memory, one for each lane.", CounterInfo::Shown::Combined},
    {Counter::RepeatedAtomics, "repeated_atomics", "Repeated atomics", "sector",
     "Sectors of global memory that an atomic updates after another warp of the block has.",
     CounterInfo::Shown::Combined},
    {Counter::DoubleInstructions, "double_instructions", "FP64 instructions", "instruction",
     "Instructions that compute in double precision, each counted once a warp.",
     CounterInfo::Shown::Combined},
    {Counter::DoubleConversions, "double_conversions", "FP64 conversions", "instruction",
     "Conversions between float and double, each counted once a warp.",
     CounterInfo::Shown::Combined},
    {Counter::BarrierWait, "barrier_wait", "Wait at barriers", "instruction",
     "The instructions that warps sit out at a barrier, until the busiest of their block arrives.",
     CounterInfo::Shown::Combined},
    {Counter::TextureRequests, "texture_requests", "Texture requests", "request",
     "Accesses to textures and surfaces, each counted once a warp."},
    hardwareCounter(Counter::GlobalSectors, "global_sectors", "Global sectors", "sector",
                    "The 32-byte sectors that loads, stores and atomics on global memory touch."),
    hardwareCounter(Counter::SharedWavefronts, "shared_wavefronts", "Shared wavefronts",
                    "wavefront",
                    "The passes through the banks that all accesses to shared memory take."),
    hardwareCounter(Counter::Cycles, "cycles", "Cycles", "cycle",
                    "Ticks of an SM's clock from the kernel's start to its end."),
    hardwareCounter(Counter::ActiveCycles, "active_cycles", "Active cycles", "cycle",
                    "The cycles in which the average SM had a warp."),
    hardwareCounter(Counter::BusiestSmCycles, "busiest_sm_cycles", "Cycles of the busiest SM",
                    "cycle", "The cycles in which the SM that worked longest had a warp."),
    hardwareCounter(Counter::AchievedOccupancy, "achieved_occupancy", "Achieved occupancy", "%",
                    "The warps on an SM that is at work, out of the most that it can hold.",
                    Counter::ActiveCycles),
    hardwareCounter(Counter::SmThroughput, "sm_throughput", "SM throughput", "%",
                    "How near the busiest part of the SMs comes to its peak.", Counter::Cycles),
    hardwareCounter(Counter::IssueThroughput, "issue_throughput", "Issue slots", "%",
                    "The cycles in which a warp scheduler starts an instruction.", Counter::Cycles),
    hardwareCounter(Counter::Fp32Throughput, "fp32_throughput", "FP32 units", "%",
                    "How busy the units for float arithmetic and integer products are.",
                    Counter::Cycles),
    hardwareCounter(Counter::IntegerThroughput, "integer_throughput", "Integer units", "%",
                    "How busy the units for integer sums, logic and comparisons are.",
                    Counter::Cycles),
    hardwareCounter(Counter::Fp64Throughput, "fp64_throughput", "FP64 units", "%",
                    "How busy the units for double arithmetic are.", Counter::Cycles),
    hardwareCounter(Counter::SpecialThroughput, "special_throughput", "Special function units", "%",
                    "How busy the units for roots, exponentials, sines and conversions are.",
                    Counter::Cycles),
    hardwareCounter(Counter::TensorThroughput, "tensor_throughput", "Tensor cores", "%",
                    "How busy the tensor cores are.", Counter::Cycles),
    hardwareCounter(Counter::SharedThroughput, "shared_throughput", "Shared memory throughput", "%",
                    "The cycles in which shared memory serves a wavefront.", Counter::Cycles),
    hardwareCounter(
        Counter::L1Throughput, "l1_throughput", "L1 throughput", "%",
        "How near the busiest part of L1, which includes shared memory, comes to its peak.",
        Counter::Cycles),
    hardwareCounter(Counter::L2Throughput, "l2_throughput", "L2 throughput", "%",
                    "How near the busiest part of L2 comes to its peak.", Counter::Cycles),
    hardwareCounter(Counter::AtomicThroughput, "atomic_throughput", "Busiest atomic unit", "%",
                    "How busy the atomic unit is in the slice of L2 that gets the most atomics.",
                    Counter::Cycles),
    hardwareCounter(Counter::DramThroughput, "dram_throughput", "DRAM throughput", "%",
                    "How near the card's memory comes to the bandwidth in its specification.",
                    Counter::Cycles),
    hardwareCounter(Counter::L1Sectors, "l1_sectors", "L1 sectors", "sector",
                    "The 32-byte sectors that the SMs ask L1 for, to read or to write."),
    hardwareCounter(Counter::L1HitRate, "l1_hit_rate", "L1 hit rate", "%",
                    "The share of L1's sectors that it already holds.", Counter::L1Sectors),
    hardwareCounter(Counter::L2Sectors, "l2_sectors", "L2 sectors", "sector",
                    "The 32-byte sectors that L2 is asked for, also by its own other half."),
    hardwareCounter(Counter::L2HitRate, "l2_hit_rate", "L2 hit rate", "%",
                    "The share of L2's sectors that it already holds.", Counter::L2Sectors),
    hardwareCounter(Counter::L2ReadBytes, "l2_read_bytes", "Read from L2", "byte",
                    "The bytes that go from L2 to L1."),
    hardwareCounter(Counter::L2WriteBytes, "l2_write_bytes", "Written to L2", "byte",
                    "The bytes that go from L1 to L2."),
    hardwareCounter(Counter::DramReadBytes, "dram_read_bytes", "Read from DRAM", "byte",
                    "The bytes that go from the card's memory to L2."),
    hardwareCounter(Counter::DramWriteBytes, "dram_write_bytes", "Written to DRAM", "byte",
                    "The bytes that go from L2 to the card's memory while the kernel runs."),
    hardwareCounter(
        Counter::Samples, "samples", "Samples", "sample",
        "How often a warp was found here. The more there are, the more time warps spend here."),
    hardwareCounter(Counter::StallLongScoreboard, "stall_long_scoreboard",
                    "Waiting for global memory", "sample",
                    "The warp waits for a load from global or local memory."),
    hardwareCounter(Counter::StallShortScoreboard, "stall_short_scoreboard",
                    "Waiting for shared memory", "sample",
                    "The warp waits for shared memory, a shuffle or a special function."),
    hardwareCounter(Counter::StallMemoryThrottle, "stall_memory_throttle",
                    "Global memory's queue is full", "sample",
                    "The warp cannot start an access to global or local memory, or end, until "
                    "earlier accesses are done."),
    hardwareCounter(Counter::StallMioThrottle, "stall_mio_throttle",
                    "Shared memory's queue is full", "sample",
                    "The queue for shared memory, shuffles and special functions has no room."),
    hardwareCounter(Counter::StallMathThrottle, "stall_math_throttle", "Arithmetic unit is busy",
                    "sample", "The unit that the instruction needs is taken by other warps."),
    hardwareCounter(Counter::StallWait, "stall_wait", "Waiting for arithmetic", "sample",
                    "The warp waits a few cycles for its own last instruction."),
    hardwareCounter(Counter::StallBarrier, "stall_barrier", "Waiting at a barrier", "sample",
                    "The warp waits for the other warps of its block."),
    hardwareCounter(Counter::StallMembar, "stall_membar", "Waiting at a fence", "sample",
                    "The warp waits for its writes to become visible."),
    hardwareCounter(Counter::StallFetch, "stall_fetch", "Waiting for instructions", "sample",
                    "The warp waits for a branch's target, its next instruction or a constant."),
    hardwareCounter(Counter::StallNotSelected, "stall_not_selected", "Ready", "sample",
                    "The warp could go on, but another was chosen."),
    hardwareCounter(Counter::StallSelected, "stall_selected", "Running", "sample",
                    "The warp starts an instruction."),
    hardwareCounter(Counter::StallOther, "stall_other", "Other waits", "sample",
                    "The warp sleeps, or waits for something else."),
};

constexpr const CounterInfo& infoOf(Counter id) { return kCounters[static_cast<size_t>(id)]; }

/// What a sampled warp can be doing. They add up to Counter::Samples.
inline constexpr Counter kStallCounters[] = {
    Counter::StallLongScoreboard, Counter::StallShortScoreboard, Counter::StallMemoryThrottle,
    Counter::StallMioThrottle,    Counter::StallMathThrottle,    Counter::StallWait,
    Counter::StallBarrier,        Counter::StallMembar,          Counter::StallFetch,
    Counter::StallNotSelected,    Counter::StallSelected,        Counter::StallOther};

std::optional<Counter> counterWithKey(const QString& key);
QStringList counterKeys();

}  // namespace kernelpad
