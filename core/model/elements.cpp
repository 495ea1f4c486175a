#include "core/model/elements.h"

#include <QMap>

#include <cmath>
#include <numeric>

#include "resources/device/judging.h"

namespace kernelpad {

QList<qint64> sizesOf(const layout::Extents& extents) {
  return {std::begin(extents.sizes), std::begin(extents.sizes) + extents.rank};
}

layout::Extents extentsOf(const QList<qint64>& sizes) {
  layout::Extents extents{sizes.size(), {}};
  std::ranges::copy(sizes, std::begin(extents.sizes));
  return extents;
}

QList<qint64> dimensionsOf(const layout::Shape& shape) {
  QList<qint64> dimensions = sizesOf(shape.extents);
  // Those of a batch of one tensor are kept, as PyTorch keeps them.
  while (dimensions.size() > 1 && shape.extents.rank <= 3 && dimensions.first() == 1)
    dimensions.removeFirst();
  return dimensions;
}

QList<qint64> scalarDimensionsOf(const layout::Shape& shape) {
  QList<qint64> dimensions = dimensionsOf(shape);
  if (shape.element.components > 1) dimensions.append(shape.element.components);
  return dimensions;
}

qint64 productOf(const QList<qint64>& dimensions) {
  return std::accumulate(dimensions.begin(), dimensions.end(), qint64{1}, std::multiplies());
}

QString scalarName(layout::Scalar scalar, qint64 bytes) {
  using enum layout::Scalar;
  static const QMap<layout::Scalar, QString> kinds = {
      {Opaque, "void"}, {Signed, "int"},        {Unsigned, "uint"},
      {Float, "float"}, {BrainFloat, "bfloat"}, {TensorFloat, "tfloat"}};
  if (scalar == FloatE4M3) return "float8_e4m3fn";
  if (scalar == FloatE5M2) return "float8_e5m2";
  return kinds[scalar] + QString::number(8 * bytes);
}

double realValue(quint64 bits, layout::Scalar scalar, qint64 bytes) {
  return layout::valueOf(bits, {scalar, bytes, 1, bytes});
}

quint64 realBits(double value, layout::Scalar scalar, qint64 bytes) {
  if (bytes == 8) return std::bit_cast<quint64>(value);
  if (bytes == 4 && scalar == layout::Scalar::Float)
    return std::bit_cast<quint32>(static_cast<float>(value));
  const layout::ElementType type{scalar, bytes, 1, bytes};
  const int fractionBits = layout::fractionBitsOf(type);
  const int unused = layout::unusedBitsOf(type);
  const int exponentBits = static_cast<int>(8 * bytes) - 1 - fractionBits - unused;
  const quint64 sign = std::signbit(value) ? layout::signBitOf(type) : 0;
  if (std::isnan(value)) return layout::signBitOf(type) - 1;
  const quint64 infinity = ((quint64{1} << exponentBits) - 1) << fractionBits;
  quint64 most = bytes == 1 ? infinity - 1 : infinity;
  if (scalar == layout::Scalar::FloatE4M3) most = 0x7E;
  if (std::isinf(value)) return sign | most << unused;
  const int lowest = 2 - (1 << (exponentBits - 1));
  const int exponent = value == 0 ? lowest : std::max(std::ilogb(value), lowest);
  // The leading bit of a normal number adds the missing one to the exponent.
  const auto steps =
      static_cast<quint64>(std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent)));
  const quint64 bits = (static_cast<quint64>(exponent - lowest) << fractionBits) + steps;
  return sign | std::min(bits, most) << unused;
}

}  // namespace kernelpad
