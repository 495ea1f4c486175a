#include "core/engine/execute/buffer.h"

namespace kernelpad {

quint16 Buffer::poison(bool second) const {
  const qint64 first = std::min<qint64>(index, declared.swapsWith.value(0, index));
  // As doubles these seven are signalling NaNs, so arithmetic on one counts as a write. Neighbours
  // differ, so that copying poison from one to another does too.
  return static_cast<quint16>(second ? 0xFFF1 + (first + 1) % 7 : 0x7FF1 + first % 7);
}

QByteArray Buffer::unwrittenByReference() const {
  const bool known = !declared.expectLine && livePoisoned && shape.element.bytes > 1;
  return known ? bytesOf(poison(true)).repeated(shape.element.bytes / 2) : QByteArray();
}

BufferInfo Buffer::info() const {
  return {declared.name,       dimensionsOf(shape),  shape.element.scalar, shape.element.components,
          shape.element.bytes, home->span().address, declared.members};
}

void Buffer::liveIn(const Buffer& other) {
  live = other.home;

  livePoisoned = !other.declared.initialised;
}

}  // namespace kernelpad
