#pragma once

#include <QIODevice>

#include <functional>
#include <optional>

#include "core/base/problem.h"
#include "core/model/elements.h"
#include "core/model/members.h"

/// An array as a file holds it, whatever the file's format. A problem's message, like each note, is
/// a clause about the array, such as "holds float64, and the buffer takes int32".
namespace kernelpad {

struct StoredField : Member {
  bool bigEndian = false;
};

struct StoredArray {
  /// Those of a record, or else one with no name. A complex number has 2 components, and plain
  /// bytes are Opaque.
  QList<StoredField> fields;
  qint64 itemBytes = 0;
  QList<qint64> dimensions;
  bool fortranOrder = false;
  /// Gives so many bytes of its data. It is called only once the shape has been accepted.
  std::function<Result<QByteArray>(qint64 bytes)> read;
};

/// As Python writes it: "(2, 3)".
QString tupleOf(const QList<qint64>& dimensions);

/// The array as the bytes of a buffer. Floats are rounded to the buffer's type, and integers must
/// fit it. `notes` gets each change that the user may not expect, and `firstUnfit` the first
/// element with a float beyond its type's range.
Result<QByteArray> bytesForBuffer(const StoredArray& array, const layout::Shape& shape,
                                  const Members& members, QStringList& notes,
                                  std::optional<qint64>* firstUnfit = nullptr);

/// From where the file stands.
Result<QByteArray> readExactly(QIODevice& file, qint64 bytes);

}  // namespace kernelpad
