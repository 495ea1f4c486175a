#include "core/engine/execute/buffer_reader.h"

#include <cmath>

namespace kernelpad {
namespace {

constexpr qint64 kPieceBytes = 1 << 20;
/// Fetching this much between two rows costs less than another call.
constexpr qint64 kHarmlessGapBytes = 32 << 10;

/// Integers are subtracted as such, because a double cannot tell large ones apart.
template <class T>
double differenceOf(T got, T wanted) {
  if constexpr (std::is_integral_v<T>) {
    const auto wide = [](T value) { return static_cast<quint64>(static_cast<qint64>(value)); };
    return got >= wanted ? static_cast<double>(wide(got) - wide(wanted))
                         : -static_cast<double>(wide(wanted) - wide(got));
  } else {
    const auto a = static_cast<double>(got);
    const auto b = static_cast<double>(wanted);
    return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : a - b;
  }
}

/// Fills in one member's values, which start at `first` among each element's.
template <class T>
void decode(BufferPiece& piece, Layer layer, const layout::ElementType& type, qint64 first) {
  const qint64 scalars = std::ssize(piece.values) / piece.count;
  const auto at = [&](const QByteArray& bytes, qint64 index, qint64 component) {
    T value{};
    std::memcpy(static_cast<void*>(&value), bytes.constData() + offsetOf(type, index, component),
                sizeof value);
    return value;
  };
  const QByteArray& bytes = layer == Layer::Wanted ? piece.wanted : piece.got;
  for (qint64 index = 0; index < piece.count; ++index) {
    for (qint64 component = 0; component < type.components; ++component) {
      const T value = at(bytes, index, component);
      piece.values[index * scalars + first + component] =
          layer == Layer::Difference ? differenceOf(value, at(piece.wanted, index, component))
                                     : static_cast<double>(value);
    }
  }
}

}  // namespace

Attempt<BufferPiece> BufferReader::fetch(qint64 first, qint64 count) const {
  const Buffer& buffer = source_.buffer;
  const layout::ElementType& type = buffer.shape.element;
  if (layer_ != Layer::Got && !buffer.want)
    return fault(Fault::Kind::Other, "Nothing says what " + buffer.declared.name + " should hold.");
  BufferPiece piece{first, count};
  piece.marks = QByteArray(count, '\0');
  for (const auto& [memory, bytes, itemBytes] :
       {std::tuple<const Allocation*, QByteArray*, qint64>{
            layer_ != Layer::Wanted ? buffer.live.get() : nullptr, &piece.got, type.bytes},
        {layer_ != Layer::Got ? buffer.want.get() : nullptr, &piece.wanted, type.bytes},
        {source_.marks, &piece.marks, 1}}) {
    if (memory == nullptr) continue;
    const Attempt<QByteArray> fetched = source_.download(*memory, first, count, itemBytes);
    KERNELPAD_TRY(fetched);
    *bytes = *fetched;
  }
  const Members members = membersOf(type, buffer.declared.members);
  const qint64 scalars = scalarsOf(members);
  piece.values.resize(count * scalars);
  qint64 decoded = 0;
  for (const Member& member : members) {
    const layout::ElementType part = typeOf(member, type.bytes);
    withScalarType(part, [&]<class T>(T /*type*/) { decode<T>(piece, layer_, part, decoded); });
    decoded += part.components;
  }

  const QByteArray nothing = layer_ != Layer::Got ? buffer.unwrittenByReference() : QByteArray();
  const bool marked = source_.marks != nullptr && layer_ != Layer::Wanted;
  for (qint64 at = 0; (marked || !nothing.isEmpty()) && at < count; ++at) {
    if ((marked && piece.marks.at(at) == Mark::Unwritten) ||
        (!nothing.isEmpty() &&
         QByteArrayView(piece.wanted).sliced(at * type.bytes, type.bytes) == nothing))
      std::fill_n(piece.values.begin() + at * scalars, scalars, std::nan(""));
  }
  return piece;
}

Attempt<void> BufferReader::visit(const BufferRegion& region, const Visitor& visitor) const {
  const qint64 each = region.elementsPerPoint;
  const qint64 pointBytes = each * source_.buffer.shape.element.bytes;
  const qint64 piecePoints = std::max<qint64>(1, kPieceBytes / pointBytes);
  const qint64 end = std::min(source_.buffer.count / each,
                              region.first + (region.rows - 1) * region.stride + region.columns);
  const bool dense = (region.stride - region.columns) * pointBytes <= kHarmlessGapBytes;
  BufferPiece piece;
  for (qint64 row = 0; row < region.rows; ++row) {
    const qint64 start = region.first + row * region.stride;
    const qint64 rowEnd = std::min(end, start + region.columns);
    for (qint64 point = start; point < rowEnd;) {
      if (point * each >= piece.first + piece.count) {
        Attempt<BufferPiece> next =
            fetch(point * each, std::min(piecePoints, (dense ? end : rowEnd) - point) * each);
        KERNELPAD_TRY(next);
        piece = std::move(*next);
      }
      const qint64 count = std::min(rowEnd, (piece.first + piece.count) / each) - point;
      visitor(row, point - start, count, piece, point * each - piece.first);
      point += count;
    }
  }
  return {};
}

}  // namespace kernelpad
