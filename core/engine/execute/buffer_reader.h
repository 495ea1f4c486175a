#pragma once

#include "core/engine/execute/workspace.h"
#include "core/model/buffer_query.h"

namespace kernelpad {

/// A buffer after a variant has run. It keeps references to all three.
struct BufferSource {
  Device& device;
  const Buffer& buffer;
  /// A Mark for each element, or null for none.
  const Allocation* marks;

  /// `memory` has `itemBytes` for each element.
  Attempt<QByteArray> download(const Allocation& memory, qint64 first, qint64 count,
                               qint64 itemBytes) const {
    return device.download({memory.span().address + first * itemBytes, count * itemBytes});
  }
};

/// Some elements of a buffer on the host.
struct BufferPiece {
  /// The flat index of the first.
  qint64 first = 0;
  qint64 count = 0;
  /// Either is empty if it was not asked for.
  QByteArray got;
  QByteArray wanted;
  QByteArray marks;
  /// Each scalar of the layer asked for. They are NaN where nothing was written.
  std::vector<double> values;
};

/// Fetches the rows of a region from the device, a few megabytes at a time.
class BufferReader {
 public:
  /// Takes `count` points from `column` on, which start at the element `at` of the piece.
  using Visitor = std::function<void(qint64 row, qint64 column, qint64 count,
                                     const BufferPiece& piece, qint64 at)>;

  BufferReader(const BufferSource& source, Layer layer) : source_(source), layer_(layer) {}

  /// Rows and columns count from the region's corner. What lies past the buffer's end is left out.
  Attempt<void> visit(const BufferRegion& region, const Visitor& visitor) const;
  Attempt<BufferPiece> fetch(qint64 first, qint64 count) const;

 private:
  const BufferSource& source_;
  Layer layer_;
};

}  // namespace kernelpad
