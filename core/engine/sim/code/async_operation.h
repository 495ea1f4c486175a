#pragma once

#include "core/engine/sim/code/instruction.h"

namespace kernelpad::sim {

/// What an Action::Async or an Action::AsyncMeeting does, which is its mode's variant. Addresses
/// are whole, with no offset, and those of mbarriers are in the access's space.
enum class AsyncOperation : u8 {
  /// The access's offset is a LaunchRegister.
  ReadLaunchRegister,
  ProxyFence,
  ArriveAtCluster,

  /// Sources: the mbarrier, a count of arrivals, and bytes.
  InitBarrier,
  InvalidateBarrier,
  /// Its result has the phase's parity in bit 0, and above that the arrivals that it lacked.
  Arrive,
  ArriveAndDrop,
  ExpectBytes,
  CompleteBytes,
  ArriveAfterCopies,

  /// Their sources are as CopySource says, and the access's offset is a Reduction.
  BulkLoad,
  BulkStore,
  BulkBetweenBlocks,
  TensorLoad,
  TensorStore,
  /// st.async and red.async. Sources: the mbarrier, the address, and the values.
  StoreToBlock,
  CommitBulk,
  /// Its source is how many groups may stay pending.
  AwaitBulk,
  /// The next instruction reads its sources, which a wgmma may still be writing.
  CheckSums,

  /// From here on they are meetings. Sources: the mbarrier, and the parity in bit 0.
  AwaitPhase,
  AwaitCluster,
  /// These need all 32 lanes. The sources of Multiply are as ProductSource says.
  FenceProducts,
  Multiply,
  CommitProducts,
  /// Its source is how many groups may stay pending.
  AwaitProducts,
};

/// The first four take three each, for x, y and z.
enum LaunchRegister : u8 {
  ClusterIndex = 0,
  ClusterCount = 3,
  IndexInCluster = 6,
  ClusterSize = 9,
  RankInCluster = 12,
  BlocksInCluster = 13,
  ClusterIsExplicit = 14,
  WorkspaceHigh = 15,
  WorkspaceLow = 16,
};

enum CopySource : u8 {
  CopyBarrier,
  CopyTo,
  CopyFrom,
  /// A bit for each block that gets the copy. The access's `lanes` are 0 if it has none.
  CopyMulticast,
  /// The bytes, or a tensor copy's coordinates from here on.
  CopyExtent,
};

enum class Reduction : u8 { None, Add, Min, Max, Inc, Dec, And, Or, Xor };

enum ProductSource : u8 {
  DescriptorOfA,
  DescriptorOfB,
  /// A predicate.
  KeepsSums,
  /// Constants: 1 or -1, and then 0 or 1.
  SignOfA,
  SignOfB,
  TransposesA,
  TransposesB,
  /// The sums, and after them A if it is in registers.
  FirstSum,
};

inline Instruction asyncStep(AsyncOperation what, std::vector<Operand> sources = {}) {
  return {.action = what >= AsyncOperation::AwaitPhase ? Action::AsyncMeeting : Action::Async,
          .mode = {.variant = static_cast<u32>(what)},
          .sources = std::move(sources)};
}

inline AsyncOperation asyncOperationOf(const Instruction& instruction) {
  return static_cast<AsyncOperation>(instruction.mode.variant);
}

}  // namespace kernelpad::sim
