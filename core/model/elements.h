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

/// The upper half of a float.
struct BrainFloat {
  quint16 bits = 0;

  explicit operator double() const { return std::bit_cast<float>(quint32{bits} << 16); }
};

/// Calls `use` with a value of the C++ type of the element's scalars. A struct's are its bytes.
template <class Use>
auto withScalarType(const layout::ElementType& type, const Use& use) {
  const auto bySize = [&](auto one, auto two, auto four, auto eight) {
    if (type.scalarBytes == 8) return use(eight);
    if (type.scalarBytes == 4) return use(four);
    return type.scalarBytes == 2 ? use(two) : use(one);
  };
  if (type.scalar == layout::Scalar::BrainFloat) return use(BrainFloat());
  if (type.scalar == layout::Scalar::Float)
    return bySize(qfloat16(), qfloat16(), float(), double());
  if (type.scalar == layout::Scalar::Signed) return bySize(qint8(), qint16(), qint32(), qint64());
  return bySize(quint8(), quint16(), quint32(), quint64());
}

}  // namespace kernelpad
