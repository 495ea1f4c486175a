#pragma once

#include "core/engine/device/device.h"
#include "core/model/buffer_query.h"
#include "resources/device/tolerance.h"

namespace kernelpad {

/// A buffer on the device, with the copies that checking it takes.
struct Buffer {
  ProgramStorage declared;
  /// Its place in Program::storage.
  qsizetype index = 0;
  layout::Shape shape{};
  qint64 count = 0;
  layout::Tolerance tolerance;
  /// The memory that it starts in. A baseline shares it, so that where it lies favours neither
  /// side.
  std::shared_ptr<Allocation> home;
  /// The memory that its name means when the variant in hand has run: its home, unless it is
  /// swapped.
  std::shared_ptr<Allocation> live;
  /// Whether that memory starts poisoned.
  bool livePoisoned = false;
  /// Null for one that starts poisoned.
  std::shared_ptr<Allocation> initial;
  /// What its `expect` gives, or what the reference variant left; else null.
  std::shared_ptr<Allocation> want;
  /// The reference variant could reach it, and left it as it started.
  bool leftAloneByReference = false;
  /// The first element for which its `expect` gives a value beyond the range of its type.
  std::optional<qint64> firstUnfit;

  qint64 bytes() const { return count * shape.element.bytes; }
  /// Two patterns for each buffer, which differ in every byte and are NaN as any float.
  /// Buffers that may be swapped share theirs.
  quint16 poison(bool second) const;
  /// What an element of `want` holds if the first variant never wrote it; empty if that is unknown.
  QByteArray unwrittenByReference() const;
  BufferInfo info() const;
  /// From now on its name means the other's home. The other may be itself.
  void liveIn(const Buffer& other);
};

}  // namespace kernelpad
