#pragma once

#include <vector>

#include "core/engine/device/device.h"
#include "core/engine/gpu/gpu_context.h"

namespace kernelpad {

/// Allocates GPU memory. Each of the user's buffers lies between two guard bands, since the GPU
/// itself notices only accesses that are megabytes astray.
class GpuMemory {
 public:
  explicit GpuMemory(GpuContext& context) : context_(context) {}

  Attempt<std::unique_ptr<Allocation>> allocate(const AllocationRequest& request);

  Attempt<void> armGuards();
  /// A fault for each band that has been written since armGuards().
  Attempt<QList<Fault>> strayWrites();

 private:
  class Block;
  struct Band {
    const Block* block;
    /// In bytes, from the buffer's start.
    qint64 offset;
    QByteArray pattern;
  };

  QList<Band> bands() const;
  Fault outOfMemory(qint64 bytes) const;

  GpuContext& context_;
  /// Each takes itself out when it is freed.
  std::vector<const Block*> guarded_;
};

}  // namespace kernelpad
