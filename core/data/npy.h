#pragma once

#include <QIODevice>

#include "core/base/problem.h"
#include "core/model/elements.h"

/// NumPy's .npy files, versions 1.0 to 3.0.
namespace kernelpad::npy {

constexpr const char* kMagic = "\x93NUMPY";

/// The file's array as the bytes of a buffer of this shape. A problem's message is a clause about
/// the file, such as "holds float64, and the buffer holds float32".
Result<QByteArray> read(QIODevice& file, const layout::Shape& shape);

/// It reads only the header.
Result<QList<qint64>> dimensionsIn(QIODevice& file);

/// What a file of a buffer starts with. A vector type adds a last dimension.
QByteArray headerFor(const layout::Shape& shape);
/// Some of the buffer's elements as they follow it. NumPy has no bfloat16, so that becomes float32.
QByteArray stored(const QByteArray& elements, const layout::ElementType& type);

}  // namespace kernelpad::npy
