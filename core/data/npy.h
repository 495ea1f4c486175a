#pragma once

#include "core/data/stored_array.h"

/// NumPy's .npy files, versions 1.0 to 3.0.
namespace kernelpad::npy {

constexpr const char* kMagic = "\x93NUMPY";
/// With the magic and the length before it.
constexpr qint64 kMostHeaderBytes = 1 << 18;

/// It reads the header, and leaves the file where the data start. The array keeps a reference to
/// the file.
Result<StoredArray> open(QIODevice& file);

/// What a file of a buffer starts with. A vector type adds a last dimension, and a struct with
/// members is a record with no padding.
QByteArray headerFor(const layout::Shape& shape, const Members& members = {});
/// The same with these dimensions, which include that of a vector type.
QByteArray headerFor(const layout::ElementType& element, const QList<qint64>& dimensions,
                     const Members& members);
/// Some of the buffer's elements as they follow it. Floats that NumPy lacks become float32.
QByteArray stored(const QByteArray& elements, const layout::ElementType& type,
                  const Members& members = {});

}  // namespace kernelpad::npy
