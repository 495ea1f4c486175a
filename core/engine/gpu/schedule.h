#pragma once

#include <span>

#include "core/engine/gpu/gpu_view.h"

namespace kernelpad {

/// Between a buffer and its array.
struct ArrayCopy {
  const GpuArray* array = nullptr;
  bool fromBuffer = true;
};

using GpuCommand = std::variant<Launch, ArrayCopy>;

/// A workload as a GPU takes it, with the copies that keep buffers and their arrays alike.
struct Schedule {
  /// They come first, outside any timed span: into every array that is used.
  std::vector<GpuCommand> loads;
  /// Those of them that a second run needs again.
  std::vector<GpuCommand> reloads;
  /// The launches, and the copies that one needs for what an earlier one wrote.
  std::vector<GpuCommand> commands;
  /// They come last, outside any timed span: what surfaces hold, into their buffers.
  std::vector<GpuCommand> stores;

  static Schedule of(const QList<Launch>& launches);
};

/// It waits for them only around a call.
Attempt<void> enqueue(std::span<const GpuCommand> commands, CUstream stream = nullptr);

}  // namespace kernelpad
