#pragma once

#include "core/engine/sim/base/lanes.h"
#include "core/model/warp_trace.h"

namespace kernelpad::sim {

struct Located;
struct Step;

/// An access to shared memory by a thread, or by a copy or a product that the thread starts.
struct ClusterAccess {
  /// The block that has the memory.
  u64 owner = 0;
  u32 offset = 0;
  u32 bytes = 0;
  int thread = 0;
  bool writes = false;
};

/// Hears what the blocks of a launch do. A watched launch runs on one thread, block after block.
class Watcher {
 public:
  virtual ~Watcher() = default;

  /// The step has the lanes that came to the instruction, whether or not their guard holds.
  virtual void beforeInstruction(const Step& step) = 0;
  /// Before the memory changes.
  virtual void onAccess(const Step& step, const Located& located, u32 bytes,
                        WarpAccess::Kind kind) = 0;
  /// Of each piece that a bulk copy writes to global memory.
  virtual void onBulkWrite(const Step& /*step*/, u64 /*address*/, u32 /*bytes*/) {}
  /// Only in a kernel with clusters, mbarriers, bulk copies or wgmma.
  virtual void onClusterAccess(const Step& /*step*/, const ClusterAccess& /*access*/) {}
  /// Of one that moves no lanes elsewhere.
  virtual void afterInstruction(const Step& step) = 0;
};

}  // namespace kernelpad::sim
