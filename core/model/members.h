#pragma once

#include <QList>
#include <QString>

#include "core/base/fields.h"
#include "resources/device/layout.h"

namespace kernelpad {

/// Numbers of one type that lie side by side in a struct: one, a vector, or an array of either.
struct Member {
  /// The way to it from the element, as "mass" or "links[1].length".
  QString name;
  qint64 offset = 0;
  kernelpad_layout::Scalar scalar = kernelpad_layout::Scalar::Opaque;
  qint64 scalarBytes = 0;
  /// More than 1 for a vector.
  qint64 components = 1;
  /// Of an array.
  QList<qint64> dimensions;

  qint64 scalars() const;
  /// As "position.y" or "values[3]".
  QString nameOfScalar(qint64 index) const;
  bool operator==(const Member&) const = default;
  KERNELPAD_FIELDS(name, offset, scalar, scalarBytes, components, dimensions)
};

/// In the order of their offsets. Empty for anything but a struct of numbers.
using Members = QList<Member>;

/// The members of a struct, or else the element as its own only member, which has no name.
Members membersOf(const kernelpad_layout::ElementType& element, const Members& ofStruct);
kernelpad_layout::ElementType typeOf(const Member& member, qint64 elementBytes);
/// Of all of them together.
qint64 scalarsOf(const Members& members);

}  // namespace kernelpad
