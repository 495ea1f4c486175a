#include "core/data/npy.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QMap>
#include <QRegularExpression>
#include <QtEndian>

#include "core/base/bytes.h"

namespace kernelpad::npy {
namespace {

using layout::Scalar;

constexpr qsizetype kMostFields = 4096;
constexpr qint64 kMostItemBytes = 1 << 30;
/// NumPy's letters for the kinds of scalar that a file can hold.
const QMap<Scalar, QString> kKindLetters = {
    {Scalar::Opaque, "V"}, {Scalar::Signed, "i"}, {Scalar::Unsigned, "u"}, {Scalar::Float, "f"}};

/// Of a type such as "<f4". Text, dates and long doubles are Opaque, and objects have no size.
std::optional<StoredField> fieldOfType(const QString& type) {
  static const QRegularExpression pattern(R"(^([<>|=]?)([biufcVSUMm])([1-9]\d{0,7})(\[\w+\])?$)");
  const QRegularExpressionMatch match = pattern.match(type);
  if (!match.hasMatch()) return std::nullopt;
  QString kind = match.captured(2);
  StoredField field{{.scalarBytes = match.captured(3).toLongLong() * (kind == "U" ? 4 : 1)},
                    match.captured(1) == ">"};
  const qint64 parts = kind == "c" ? 2 : 1;
  const Scalar scalar = kKindLetters.key(kind.replace('b', 'u').replace('c', 'f'));
  if (scalar == Scalar::Opaque ||
      !QList{parts, 2 * parts, 4 * parts, 8 * parts}.contains(field.scalarBytes))
    return field;
  field.components = parts;
  field.scalarBytes /= parts;
  // That is how ml_dtypes spells float8_e5m2.
  field.scalar = scalar == Scalar::Float && field.scalarBytes == 1 ? Scalar::FloatE5M2 : scalar;
  return field;
}

/// The Python list at the start of the text, or an empty one. Tuples become lists too.
QJsonArray listAtStartOf(const QString& text) {
  static const QRegularExpression token(R"('[^']*'|"[^"]*"|\d+|[\[\]()])");
  QByteArray json;
  int depth = 0;
  for (const QRegularExpressionMatch& match : token.globalMatch(text)) {
    QString word = match.captured().replace('\\', "\\\\");
    const bool closes = word == ")" || word == "]";
    if (!closes && depth > 0 && !json.endsWith('[')) json += ',';
    if (word.startsWith('\'')) word = '"' + word.sliced(1).chopped(1).replace('"', "\\\"") + '"';
    if (word == "(" || word == "[") {
      word = "[";
      ++depth;
    }
    json += closes ? "]" : word.toUtf8();
    if (closes && --depth <= 0) break;
  }
  return QJsonDocument::fromJson(json).array();
}

/// Flattens a record, whose fields are each [name, type] or [name, type, shape].
class RecordReader {
 public:
  explicit RecordReader(StoredArray& array) : array_(array) {}

  bool add(const QJsonArray& fields, const QString& prefix) {
    constexpr qsizetype kLongestName = 1024;
    return !fields.isEmpty() && prefix.size() < kLongestName &&
           std::ranges::all_of(
               fields, [&](const QJsonValue& each) { return addField(each, prefix); });
  }

 private:
  bool addField(const QJsonValue& described, const QString& prefix) {
    // A field with a title has both that and its name.
    const QString name = described[0].toString(described[0][1].toString());
    Member shape{prefix + name};
    for (const auto& size : described[2].toArray()) {
      if (size.toInteger() < 1 || size.toInteger() > kMostItemBytes / shape.scalars()) return false;
      shape.dimensions.append(size.toInteger());
    }
    if (++visited_ > kMostFields) return false;
    if (described[1].isArray()) {
      for (qint64 index = 0; index < shape.scalars(); ++index)
        if (!add(described[1].toArray(), shape.nameOfScalar(index) + '.')) return false;
      return true;
    }
    std::optional<StoredField> field = fieldOfType(described[1].toString());
    if (!field) return false;
    field->name = shape.name;
    field->dimensions = shape.dimensions;
    field->offset = array_.itemBytes;
    array_.itemBytes += field->scalars() * field->scalarBytes;
    // Padding has no name.
    if (!name.isEmpty()) array_.fields.append(*field);
    return array_.itemBytes <= kMostItemBytes;
  }

  StoredArray& array_;
  qsizetype visited_ = 0;
};

/// `text` starts with the header's value for "descr".
Result<StoredArray> arrayOfType(const QString& text) {
  StoredArray array;
  if (text.startsWith('[')) {
    if (RecordReader(array).add(listAtStartOf(text), {}) && !array.fields.isEmpty()) return array;
    return usageProblem("holds records that have objects in them, or too many fields");
  }
  const QString type = text.section(text.left(1), 1, 1);
  const std::optional<StoredField> field = fieldOfType(type);
  if (!field || (field->scalar == Scalar::Opaque && !type.contains('V')))
    return usageProblem("holds text, objects, dates or long doubles, and not plain numbers");
  return StoredArray{{*field}, field->scalars() * field->scalarBytes};
}

bool isWidened(const Member& member) { return member.scalar > Scalar::Float; }

QString typeFor(const Member& member) {
  if (isWidened(member)) return "'<f4'";
  return QString("'%1%2%3'")
      .arg(member.scalarBytes == 1 || member.scalar == Scalar::Opaque ? "|" : "<",
           kKindLetters[member.scalar])
      .arg(member.scalarBytes);
}

QString descriptionOf(const layout::ElementType& type, const Members& members) {
  if (members.isEmpty())
    return typeFor({.scalar = type.scalar,
                    .scalarBytes = type.scalar == Scalar::Opaque ? type.bytes : type.scalarBytes});
  QStringList fields;
  for (const Member& member : members) {
    QList<qint64> shape = member.dimensions;
    if (member.components > 1) shape.append(member.components);
    fields.append(
        QString("('%1', %2%3)")
            .arg(member.name, typeFor(member), shape.isEmpty() ? "" : ", " + tupleOf(shape)));
  }
  return '[' + fields.join(", ") + ']';
}

}  // namespace

Result<StoredArray> open(QIODevice& file) {
  const QByteArray start = file.read(8);
  const int version = start.size() == 8 ? start[6] : 1;
  if (version < 1 || version > 3)
    return usageProblem(QString("is of .npy version %1, and 1 to 3 are known").arg(version));
  const qint64 length = qFromLittleEndian(fromBytes<quint32>(file.read(version == 1 ? 2 : 4)));
  const QByteArray bytes = file.read(std::min(length, kMostHeaderBytes - file.pos()));
  const QString text = version == 3 ? QString::fromUtf8(bytes) : QString::fromLatin1(bytes);
  const auto entry = [&](const char* key, const char* value) {
    return QRegularExpression(QString(R"(['"]%1['"]\s*:\s*%2)").arg(key, value)).match(text);
  };
  const QRegularExpressionMatch type = entry("descr", R"((['"\[].*))");
  const QRegularExpressionMatch order = entry("fortran_order", "(True|False)");
  const QRegularExpressionMatch shape =
      entry("shape", R"(\(((?:\s*\d{1,18}L?\s*(?:,|(?=\)))){0,64})\s*\))");
  if (bytes.size() != length || !type.hasMatch() || !order.hasMatch() || !shape.hasMatch())
    return usageProblem("has a damaged header");

  Result<StoredArray> array = arrayOfType(type.captured(1));
  KERNELPAD_TRY(array);
  array->fortranOrder = order.captured(1) == "True";
  for (const QString& size : shape.captured(1).remove('L').split(',')) {
    if (!size.trimmed().isEmpty()) array->dimensions.append(size.toLongLong());
  }
  array->read = [&file](qint64 size) { return readExactly(file, size); };
  return array;
}

QByteArray headerFor(const layout::Shape& shape, const Members& members) {
  return headerFor(shape.element, scalarDimensionsOf(shape), members);
}

QByteArray headerFor(const layout::ElementType& element, const QList<qint64>& dimensions,
                     const Members& members) {
  const QString dictionary = QString("{'descr': %1, 'fortran_order': False, 'shape': %2, }")
                                 .arg(descriptionOf(element, members), tupleOf(dimensions));
  QByteArray text = dictionary.toUtf8();
  constexpr qsizetype kAlignment = 64;
  const bool first = text.size() == dictionary.size() && text.size() < 0xFFFF - kAlignment;
  const qsizetype lengthBytes = first ? 2 : 4;
  text += QByteArray(kAlignment - 1 - (8 + lengthBytes + text.size()) % kAlignment, ' ') + '\n';
  return kMagic + QByteArray(first ? "\1\0" : "\3\0", 2) +
         bytesOf(qToLittleEndian(static_cast<quint32>(text.size()))).first(lengthBytes) + text;
}

QByteArray stored(const QByteArray& elements, const layout::ElementType& type,
                  const Members& members) {
  const Members parts = membersOf(type, members);
  if (members.isEmpty() && std::ranges::none_of(parts, isWidened)) return elements;
  QByteArray items;
  for (qsizetype start = 0; start < elements.size(); start += type.bytes) {
    for (const Member& part : parts) {
      const QByteArrayView bytes(elements.constData() + start + part.offset,
                                 part.scalars() * part.scalarBytes);
      if (!isWidened(part)) items += bytes;
      for (qsizetype at = 0; isWidened(part) && at < bytes.size(); at += part.scalarBytes) {
        const auto bits = fromBytes<quint64>(bytes.sliced(at, part.scalarBytes));
        items += bytesOf(static_cast<float>(realValue(bits, part.scalar, part.scalarBytes)));
      }
    }
  }
  return items;
}

}  // namespace kernelpad::npy
