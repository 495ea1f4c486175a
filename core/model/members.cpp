#include "core/model/members.h"

#include <ranges>

#include "core/model/elements.h"

namespace kernelpad {

qint64 Member::scalars() const { return components * productOf(dimensions); }

QString Member::nameOfScalar(qint64 index) const {
  QString path = components > 1 ? QString('.') + "xyzw"[index % components] : QString();
  index /= components;
  for (const qint64 size : std::views::reverse(dimensions)) {
    path.prepend(QString("[%1]").arg(index % size));
    index /= size;
  }
  return name + path;
}

Members membersOf(const layout::ElementType& element, const Members& ofStruct) {
  if (element.scalar == layout::Scalar::Opaque) return ofStruct;
  return {{{}, 0, element.scalar, element.scalarBytes, element.components}};
}

layout::ElementType typeOf(const Member& member, qint64 elementBytes) {
  return {member.scalar, member.scalarBytes, member.scalars(), elementBytes, member.offset};
}

qint64 scalarsOf(const Members& members) {
  qint64 total = 0;
  for (const Member& member : members) total += member.scalars();
  return total;
}

}  // namespace kernelpad
