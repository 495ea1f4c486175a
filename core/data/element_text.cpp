#include "core/data/element_text.h"

#include <QStringList>

#include <charconv>
#include <cmath>

#include "core/base/bytes.h"
#include "core/model/elements.h"

namespace kernelpad {
namespace {

using kernelpad_layout::Scalar;

template <class Real>
QString shortest(Real value) {
  if (std::isnan(value)) return "nan";
  char text[32];
  return QString::fromLatin1(text,
                             std::to_chars(std::begin(text), std::end(text), value).ptr - text);
}

QString listText(const QStringList& parts) {
  return parts.size() == 1 ? parts.first() : '(' + parts.join(", ") + ')';
}

}  // namespace

QString scalarText(QByteArrayView element, const Member& member, qint64 index) {
  const qint64 bytes = member.scalarBytes;
  const auto bits = fromBytes<quint64>(element.sliced(member.offset + index * bytes, bytes));
  const qsizetype unused = 64 - 8 * bytes;
  if (member.scalar == Scalar::Unsigned) return QString::number(bits);
  if (member.scalar == Scalar::Signed)
    return QString::number(static_cast<qint64>(bits << unused) >> unused);
  const double value = realValue(bits, member.scalar, bytes);
  return bytes == 8 ? shortest(value) : shortest(static_cast<float>(value));
}

QString structText(const Members& members, const ScalarFunction& textOf,
                   const ScalarTest& matters) {
  constexpr qint64 kMostListed = 9;
  constexpr qsizetype kListedOfMore = 4;
  QStringList parts;
  for (const Member& member : members) {
    const qint64 count = member.scalars();
    QStringList values;
    for (qint64 at = 0; matters && at < count && parts.size() < kListedOfMore; ++at) {
      if (matters(member, at)) parts.append(member.nameOfScalar(at) + " = " + textOf(member, at));
    }
    if (matters) continue;
    for (qint64 at = 0; at < (count > kMostListed ? kListedOfMore : count); ++at)
      values.append(textOf(member, at));
    if (count > kMostListed) values.append("…");
    parts.append(member.name + " = " + listText(values));
  }
  if (matters && parts.size() < scalarsOf(members)) parts.append("…");
  return '{' + parts.join(", ") + '}';
}

QString elementText(QByteArrayView bytes, const kernelpad_layout::ElementType& type,
                    const Members& members) {
  if (!members.isEmpty()) return structText(members, std::bind_front(scalarText, bytes));
  if (type.scalar == Scalar::Opaque)
    return bytes.first(std::min<qsizetype>(type.bytes, 32)).toByteArray().toHex(' ') +
           (type.bytes > 32 ? " …" : "");
  const Member whole{{}, 0, type.scalar, type.scalarBytes};
  QStringList components;
  for (qsizetype index = 0; index < type.components; ++index)
    components.append(scalarText(bytes, whole, index));
  return listText(components);
}

}  // namespace kernelpad
