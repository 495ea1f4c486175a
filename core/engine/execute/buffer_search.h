#pragma once

#include "core/engine/execute/host_search.h"
#include "core/engine/execute/workspace.h"

namespace kernelpad {

struct Matches {
  qint64 count = 0;
  /// The lowest indices.
  QList<qint64> first;
};

/// Empty if its elements cannot be compared.
inline Members membersOf(const Buffer& buffer) {
  return membersOf(buffer.shape.element, buffer.declared.members);
}

/// Searches buffers: on a GPU where they are, with Kernelpad's own kernels.
class BufferSearch {
 public:
  enum class Place { Device, Host };

  /// It keeps a reference to the workspace. The simulator's buffers are searched on the host.
  explicit BufferSearch(Workspace& workspace)
      : BufferSearch(workspace, workspace.device().info().simulated ? Place::Host : Place::Device) {
  }
  BufferSearch(Workspace& workspace, Place place) : workspace_(workspace), place_(place) {}

  /// A search of the buffer's live contents, to be adjusted by the caller. It has the buffer's
  /// `want` if the test needs that.
  static layout::Search describe(const Buffer& buffer, layout::Test test);

  Attempt<Matches> find(layout::Search search, qsizetype listed = 0);
  /// Writes what layout::markOf() gives for each element.
  Attempt<void> mark(const layout::Search& search, DeviceAddress out);
  Attempt<layout::Survey> survey(layout::Search search);
  Attempt<void> perturb(const layout::Perturbation& perturbation);
  /// Whether the buffer differs in any bit from how it started.
  Attempt<bool> changed(const Buffer& buffer);
  /// Notes each of `pointees` that a word of `table` points into, in one pass over the table.
  Attempt<void> followPointers(const Buffer& table, std::vector<layout::Pointee>& pointees);

 private:
  HostSearch onHost() const { return {workspace_.device(), workspace_.pacing()}; }
  Attempt<layout::Tally> tally(const layout::Search& search);
  Attempt<layout::Survey> surveyOnDevice(const layout::Search& search);
  Attempt<DeviceAddress> scratch(qint64 bytes);

  Workspace& workspace_;
  Place place_;
  std::unique_ptr<Allocation> scratch_;
};

}  // namespace kernelpad
