#pragma once

#include <QList>
#include <QString>
#include <qfloat16.h>

#include <bit>

#include "resources/device/layout.h"

namespace kernelpad {

namespace layout = kernelpad_layout;

/// As they are declared.
QList<qint64> sizesOf(const layout::Extents& extents);
/// It takes layout::kMostDimensions at most.
layout::Extents extentsOf(const QList<qint64>& sizes);
/// As many as the buffer has beyond leading ones of 1.
QList<qint64> dimensionsOf(const layout::Shape& shape);
/// The same, and then the components of a vector type.
QList<qint64> scalarDimensionsOf(const layout::Shape& shape);
qint64 productOf(const QList<qint64>& dimensions);

inline bool isInteger(layout::Scalar scalar) {
  return scalar == layout::Scalar::Signed || scalar == layout::Scalar::Unsigned;
}
/// As NumPy names it: "float32", "uint8".
QString scalarName(layout::Scalar scalar, qint64 bytes);

/// Exact.
double realValue(quint64 bits, layout::Scalar scalar, qint64 bytes);
/// Rounds to the nearest, and to even. An fp8 type takes its largest value for any beyond that.
quint64 realBits(double value, layout::Scalar scalar, qint64 bytes);

/// A floating-point type that C++ lacks.
template <layout::Scalar scalar, class Bits>
struct PackedReal {
  Bits bits = 0;

  PackedReal() = default;
  explicit PackedReal(double value)
      : bits(static_cast<Bits>(realBits(value, scalar, sizeof(Bits)))) {}
  explicit operator double() const { return realValue(bits, scalar, sizeof(Bits)); }
};

/// Calls `use` with a value of the C++ type of the element's scalars. A struct's are its bytes.
template <class Use>
auto withScalarType(const layout::ElementType& type, const Use& use) {
  const auto bySize = [&](auto one, auto two, auto four, auto eight) {
    if (type.scalarBytes == 8) return use(eight);
    if (type.scalarBytes == 4) return use(four);
    return type.scalarBytes == 2 ? use(two) : use(one);
  };
  using enum layout::Scalar;
  if (type.scalar == BrainFloat) return use(PackedReal<BrainFloat, quint16>());
  if (type.scalar == TensorFloat) return use(PackedReal<TensorFloat, quint32>());
  if (type.scalar == FloatE4M3) return use(PackedReal<FloatE4M3, quint8>());
  if (type.scalar == FloatE5M2) return use(PackedReal<FloatE5M2, quint8>());
  if (type.scalar == Float) return bySize(qfloat16(), qfloat16(), float(), double());
  if (type.scalar == Signed) return bySize(qint8(), qint16(), qint32(), qint64());
  return bySize(quint8(), quint16(), quint32(), quint64());
}

}  // namespace kernelpad
