#pragma once

#include "core/run/workspace.h"

namespace kernelpad {

struct Matches {
  qint64 count = 0;
  /// The lowest indices.
  QList<qint64> first;
};

/// Searches buffers where they are, with Kernelpad's own kernels.
class BufferSearch {
 public:
  /// It keeps a reference to the workspace.
  explicit BufferSearch(Workspace& workspace) : workspace_(workspace) {}

  /// A search of the buffer's live contents, against its `want`, to be adjusted by the caller.
  static layout::Search describe(const Buffer& buffer, layout::Test test);

  Attempt<Matches> find(layout::Search search, qsizetype listed = 0);
  /// Sets `search.marks` for the poisoned elements; if `again`, only where it was set before.
  Attempt<void> mark(const layout::Search& search, bool again);
  /// Writes a Mark for each element.
  Attempt<void> markWrong(const layout::Search& search, DeviceAddress out);
  /// The root mean square of the finite values in `search.want`.
  Attempt<double> magnitude(const layout::Search& search);
  /// Whether the buffer differs in any bit from how it started.
  Attempt<bool> changed(const Buffer& buffer);

 private:
  Attempt<layout::Tally> tally(const layout::Search& search);
  Attempt<double> meanSquare(const layout::Search& search, double scale);
  Attempt<DeviceAddress> scratch(qint64 bytes);

  Workspace& workspace_;
  std::unique_ptr<Allocation> scratch_;
};

}  // namespace kernelpad
