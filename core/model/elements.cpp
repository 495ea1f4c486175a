#include "core/model/elements.h"

#include <QMap>

#include <numeric>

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
  while (dimensions.size() > 1 && dimensions.first() == 1) dimensions.removeFirst();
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
  static const QMap<layout::Scalar, QString> kinds = {{Opaque, "void"},
                                                      {Signed, "int"},
                                                      {Unsigned, "uint"},
                                                      {Float, "float"},
                                                      {BrainFloat, "bfloat"}};
  return kinds[scalar] + QString::number(8 * bytes);
}

}  // namespace kernelpad
