#include "core/data/element_text.h"

#include <QFloat16>
#include <QStringList>

#include <bit>
#include <charconv>
#include <cmath>

#include "core/base/bytes.h"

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

QString scalarText(QByteArrayView bytes, Scalar scalar) {
  const auto bits = fromBytes<quint64>(bytes);
  const qsizetype unused = 64 - 8 * bytes.size();
  if (scalar == Scalar::Unsigned) return QString::number(bits);
  if (scalar == Scalar::Signed)
    return QString::number(static_cast<qint64>(bits << unused) >> unused);
  if (scalar == Scalar::BrainFloat)
    return shortest(std::bit_cast<float>(static_cast<quint32>(bits << 16)));
  if (bytes.size() == 2)
    return shortest<float>(std::bit_cast<qfloat16>(static_cast<quint16>(bits)));
  return bytes.size() == 4 ? shortest(fromBytes<float>(bytes)) : shortest(fromBytes<double>(bytes));
}

}  // namespace

QString elementText(QByteArrayView bytes, const kernelpad_layout::ElementType& type) {
  if (type.scalar == Scalar::Opaque)
    return bytes.first(std::min<qsizetype>(type.bytes, 32)).toByteArray().toHex(' ') +
           (type.bytes > 32 ? " …" : "");
  QStringList components;
  for (qsizetype index = 0; index < type.components; ++index) {
    components.append(
        scalarText(bytes.sliced(index * type.scalarBytes, type.scalarBytes), type.scalar));
  }
  return components.size() == 1 ? components.first() : '(' + components.join(", ") + ')';
}

}  // namespace kernelpad
