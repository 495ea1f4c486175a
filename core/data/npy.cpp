#include "core/data/npy.h"

#include <QMap>
#include <QRegularExpression>
#include <QtEndian>

#include <cmath>

#include "core/base/bytes.h"
#include "core/base/units.h"

namespace kernelpad::npy {
namespace {

using layout::Scalar;

constexpr qint64 kMostHeaderBytes = 1 << 20;
/// NumPy's letters for the kinds of scalar that a file can hold.
const QMap<Scalar, QString> kKindLetters = {
    {Scalar::Opaque, "V"}, {Scalar::Signed, "i"}, {Scalar::Unsigned, "u"}, {Scalar::Float, "f"}};

struct ArrayHeader {
  Scalar scalar = Scalar::Opaque;
  qint64 scalarBytes = 0;
  /// 2 for complex numbers, whose parts stay together in Fortran order too.
  qint64 parts = 1;
  bool bigEndian = false;
  bool fortranOrder = false;
  QList<qint64> dimensions;
};

QString tupleOf(const QList<qint64>& dimensions) {
  QStringList sizes;
  for (const qint64 size : dimensions) sizes.append(QString::number(size));
  return '(' + sizes.join(", ") + (sizes.size() == 1 ? ",)" : ")");
}

/// The kind and size of the scalars in a buffer's file.
std::pair<Scalar, qint64> storedTypeOf(const layout::ElementType& type) {
  if (type.scalar == Scalar::BrainFloat) return {Scalar::Float, 4};
  return {type.scalar, type.scalar == Scalar::Opaque ? type.bytes : type.scalarBytes};
}

Result<ArrayHeader> readArrayHeader(QIODevice& file) {
  const QByteArray start = file.read(8);
  const int version = start.size() == 8 ? start[6] : 1;
  if (version < 1 || version > 3)
    return usageProblem(QString("is of .npy version %1, and 1 to 3 are known").arg(version));
  const qint64 length = qFromLittleEndian(fromBytes<quint32>(file.read(version == 1 ? 2 : 4)));
  const QString text = QString::fromUtf8(file.read(std::min(length, kMostHeaderBytes)));
  const auto entry = [&](const char* key, const char* value) {
    return QRegularExpression(QString(R"(['"]%1['"]\s*:\s*%2)").arg(key, value)).match(text);
  };
  const QRegularExpressionMatch type =
      entry("descr", R"(['"]([<>|=]?)([biufcV])([1-9]\d{0,8})['"])");
  const QRegularExpressionMatch order = entry("fortran_order", "(True|False)");
  const QRegularExpressionMatch shape =
      entry("shape", R"(\(((?:\s*\d{1,18}L?\s*(?:,|(?=\)))){0,64})\s*\))");
  if (length > kMostHeaderBytes || !order.hasMatch() || !shape.hasMatch())
    return usageProblem("has a damaged header");
  if (!type.hasMatch())
    return usageProblem("holds text, objects, dates or records, and not plain numbers");

  ArrayHeader header{.parts = type.captured(2) == "c" ? 2 : 1,
                     .bigEndian = type.captured(1) == ">",
                     .fortranOrder = order.captured(1) == "True"};
  header.scalar = kKindLetters.key(type.captured(2).replace('b', 'u').replace('c', 'f'));
  header.scalarBytes = type.captured(3).toLongLong() / header.parts;
  for (const QString& size : shape.captured(1).remove('L').split(',')) {
    if (!size.trimmed().isEmpty()) header.dimensions.append(size.toLongLong());
  }
  return header;
}

/// Dimensions of 1 do not count, and a flat buffer takes any array of its size.
bool fillsBuffer(QList<qint64> dimensions, const layout::Shape& shape) {
  QList<qint64> wanted = scalarDimensionsOf(shape);
  dimensions.removeAll(1);
  wanted.removeAll(1);
  if (dimensionsOf(shape).size() > 1) return dimensions == wanted;
  double count = 1;
  for (const qint64 size : std::as_const(dimensions)) count *= static_cast<double>(size);
  const bool components = shape.element.components < 2 || dimensions.size() == 1 ||
                          dimensions.endsWith(shape.element.components);
  return components && count == static_cast<double>(productOf(wanted));
}

QByteArray inRowMajorOrder(const QByteArray& bytes, const QList<qint64>& dimensions,
                           qint64 itemBytes) {
  QByteArray ordered(bytes.size(), Qt::Uninitialized);
  char* out = ordered.data();
  for (qint64 from = 0; from < bytes.size() / itemBytes; ++from) {
    qint64 rest = from;
    qint64 to = 0;
    for (const qint64 size : dimensions) {
      to = to * size + rest % size;
      rest /= size;
    }
    std::memcpy(out + to * itemBytes, bytes.constData() + from * itemBytes, itemBytes);
  }
  return ordered;
}

/// Rounds to the nearest, and to even.
QByteArray asBrainFloats(const QByteArray& floats) {
  QByteArray halves;
  for (qsizetype at = 0; at < floats.size(); at += 4) {
    const auto bits = fromBytes<quint32>(QByteArrayView(floats).sliced(at));
    const quint32 rounded =
        std::isnan(std::bit_cast<float>(bits)) ? bits | 0x400000 : bits + 0x7FFF + (bits >> 16 & 1);
    halves.append(static_cast<char>(rounded >> 16)).append(static_cast<char>(rounded >> 24));
  }
  return halves;
}

}  // namespace

Result<QByteArray> read(QIODevice& file, const layout::Shape& shape) {
  const Result<ArrayHeader> header = readArrayHeader(file);
  KERNELPAD_TRY(header);
  const auto [scalar, scalarBytes] = storedTypeOf(shape.element);
  if (header->scalar != scalar || header->scalarBytes != scalarBytes) {
    const QString wanted = scalarName(scalar, scalarBytes);
    return usageProblem(
        QString("holds %1, and the buffer takes %2")
            .arg(scalarName(header->scalar, header->scalarBytes), wanted),
        scalar == Scalar::Opaque ? QString() : "Save it with .astype(numpy." + wanted + ").");
  }
  const QList<qint64> dimensions = header->dimensions + QList<qint64>(header->parts - 1, 2);
  if (!fillsBuffer(dimensions, shape))
    return usageProblem(QString("has the shape %1, and the buffer has %2")
                            .arg(tupleOf(dimensions), tupleOf(scalarDimensionsOf(shape))));

  const qint64 size = productOf(dimensions) * scalarBytes;
  if (file.bytesAvailable() < size)
    return usageProblem(QString("is cut short: it has %1 of its %2 bytes of data")
                            .arg(units::count(file.bytesAvailable()), units::count(size)));
  QByteArray bytes = file.read(size);
  if (bytes.size() != size) return usageProblem("cannot be read: " + file.errorString());
  for (qint64 at = 0; header->bigEndian && at < size; at += scalarBytes)
    std::reverse(bytes.begin() + at, bytes.begin() + at + scalarBytes);
  if (header->fortranOrder)
    bytes = inRowMajorOrder(bytes, header->dimensions, scalarBytes * header->parts);
  return shape.element.scalar == Scalar::BrainFloat ? asBrainFloats(bytes) : bytes;
}

Result<QList<qint64>> dimensionsIn(QIODevice& file) {
  return readArrayHeader(file).map([](const ArrayHeader& header) { return header.dimensions; });
}

QByteArray headerFor(const layout::Shape& shape) {
  const auto [scalar, bytes] = storedTypeOf(shape.element);
  QByteArray text =
      QString("{'descr': '%1%2%3', 'fortran_order': False, 'shape': %4, }")
          .arg(bytes == 1 || scalar == Scalar::Opaque ? "|" : "<", kKindLetters[scalar],
               QString::number(bytes), tupleOf(scalarDimensionsOf(shape)))
          .toLatin1();
  constexpr qsizetype kPreambleBytes = 10;
  constexpr qsizetype kAlignment = 64;
  text += QByteArray(kAlignment - 1 - (kPreambleBytes + text.size()) % kAlignment, ' ') + '\n';
  return kMagic + QByteArray("\1\0", 2) +
         bytesOf(qToLittleEndian(static_cast<quint16>(text.size()))) + text;
}

QByteArray stored(const QByteArray& elements, const layout::ElementType& type) {
  if (type.scalar != Scalar::BrainFloat) return elements;
  QByteArray floats;
  for (qsizetype at = 0; at < elements.size(); at += 2)
    floats.append(2, '\0').append(elements.constData() + at, 2);
  return floats;
}

}  // namespace kernelpad::npy
