#pragma once

#include "core/engine/device/device.h"
#include "core/model/elements.h"
#include "resources/device/tolerance.h"

namespace kernelpad {

/// Does on the host what the kernels of support.cu do, a piece of a buffer at a time. It is many
/// times faster than simulating them.
class HostSearch {
 public:
  /// It keeps references to both. It reports its progress, and has no time limit.
  HostSearch(Device& device, const Pacing& pacing) : device_(device), pacing_(pacing) {}

  Attempt<layout::Tally> tally(const layout::Search& search);
  Attempt<void> mark(const layout::Search& search, DeviceAddress out);
  /// It leaves the root mean square to the caller.
  Attempt<layout::Survey> survey(const layout::Search& search);
  Attempt<void> perturb(const layout::Perturbation& perturbation);
  Attempt<void> followPointers(const layout::Search& words, std::vector<layout::Pointee>& pointees);

 private:
  /// Gives `visit` a search of each piece, with the host's addresses.
  Attempt<void> forEachPiece(const layout::Search& search,
                             const std::function<Attempt<void>(const layout::Search&)>& visit);

  Device& device_;
  const Pacing& pacing_;
};

}  // namespace kernelpad
