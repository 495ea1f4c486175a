#include "core/data/stored_array.h"

#include <QtEndian>

#include <cmath>

#include "core/base/units.h"

namespace kernelpad {
namespace {

using layout::Scalar;

/// Scalars that lie side by side both in the file's item and in the buffer's element.
struct ScalarRun {
  StoredField from;
  Member to;
  qint64 count = 0;

  bool keepsBits() const { return from.scalar == to.scalar && from.scalarBytes == to.scalarBytes; }
};

/// How the file's items become the buffer's elements.
struct ItemMapping {
  QList<ScalarRun> runs;
  /// The numbers of a plain array that go into one element.
  qint64 perElement = 1;
  /// The rows of the array need not end where elements do.
  bool bytewise = false;
};

QString typeNameOf(const Member& member) { return scalarName(member.scalar, member.scalarBytes); }

bool isLackedByNumpy(const Member& member) {
  return member.scalar > Scalar::Float && member.scalarBytes <= 2;
}

QString namesOfFields(const auto& fields) {
  constexpr qsizetype kMostNamed = 12;
  QStringList names;
  for (const Member& field : fields.mid(0, kMostNamed))
    names.append(field.name + (field.scalars() > 1 ? QString("[%1]").arg(field.scalars()) : ""));
  return names.join(", ") + (fields.size() > kMostNamed ? ", …" : "");
}

/// Empty unless each member has a field of its name and size.
QList<ScalarRun> runsByName(const QList<StoredField>& fields, const Members& members) {
  QList<ScalarRun> runs;
  for (const Member& member : members) {
    const auto field = std::ranges::find(fields, member.name, &Member::name);
    if (field == fields.end() || field->scalars() != member.scalars()) return {};
    runs.append({*field, member, member.scalars()});
  }
  return runs;
}

/// Empty unless both have as many numbers, and no name stands at different places in the two.
QList<ScalarRun> runsByOrder(const QList<StoredField>& fields, const Members& members) {
  QList<ScalarRun> runs;
  auto field = fields.begin();
  qint64 taken = 0;
  for (const Member& member : members) {
    const auto namesake = std::ranges::find(fields, member.name, &Member::name);
    if (!member.name.isEmpty() && namesake != fields.end() && namesake != field) return {};
    for (qint64 given = 0; given < member.scalars();) {
      if (field == fields.end()) return {};
      ScalarRun run{*field, member, std::min(field->scalars() - taken, member.scalars() - given)};
      run.from.offset += taken * run.from.scalarBytes;
      run.to.offset += given * run.to.scalarBytes;
      runs.append(run);
      given += run.count;
      taken = (taken + run.count) % field->scalars();
      if (taken == 0) ++field;
    }
  }
  return field == fields.end() ? runs : QList<ScalarRun>();
}

Result<ItemMapping> mapRecords(const StoredArray& array, const Members& members,
                               QStringList& notes) {
  if (const QList<ScalarRun> runs = runsByName(array.fields, members); !runs.isEmpty())
    return ItemMapping{runs};
  const bool named = !members.first().name.isEmpty();
  const QList<ScalarRun> runs = runsByOrder(array.fields, members);
  if (runs.isEmpty())
    return usageProblem(
        QString("holds records of %1, and the buffer's elements have %2")
            .arg(namesOfFields(array.fields),
                 named ? namesOfFields(members) : units::counted(scalarsOf(members), "number")));
  if (named) notes.append("names its fields unlike the struct, so they were taken in order.");
  return ItemMapping{runs};
}

Result<ItemMapping> mappingOf(const StoredArray& array, const layout::ElementType& element,
                              const Members& members, QStringList& notes) {
  StoredField field = array.fields.first();
  const bool plain = field.name.isEmpty();
  const bool isStruct = element.scalar == Scalar::Opaque;
  const Member bytes{{}, 0, Scalar::Unsigned, 1, 1, {element.bytes}};
  const QList<ScalarRun> copy{{{bytes}, bytes, element.bytes}};
  if (isStruct && plain && field.scalar == Scalar::Opaque && array.itemBytes == element.bytes)
    return ItemMapping{copy};
  if (isStruct && plain && field.scalar == Scalar::Unsigned && array.itemBytes == 1 &&
      !array.dimensions.isEmpty() && array.dimensions.last() % element.bytes == 0)
    return ItemMapping{copy, element.bytes, true};
  if (members.isEmpty())
    return usageProblem(QString("holds %1, and the buffer takes void%2")
                            .arg(plain ? typeNameOf(field) : "records")
                            .arg(8 * element.bytes));
  if (!plain) return mapRecords(array, members, notes);
  field.components = 1;
  field.dimensions = {scalarsOf(members)};
  return ItemMapping{runsByOrder({field}, members), scalarsOf(members)};
}

/// A type that NumPy lacks may be stored as its bits, which the run is then changed to copy.
Result<void> settleTypes(ScalarRun& run, QStringList& notes) {
  const Scalar from = run.from.scalar;
  if (isLackedByNumpy(run.to) && run.from.scalarBytes == run.to.scalarBytes &&
      from < Scalar::Float) {
    notes.append(QString("holds %1, which was taken as the bits of %2.")
                     .arg(typeNameOf(run.from), typeNameOf(run.to)));
    run.from.scalar = run.to.scalar;
  }
  if (run.from.scalar != Scalar::Opaque && isInteger(run.from.scalar) == isInteger(run.to.scalar))
    return {};
  const QString where = run.to.name.isEmpty() ? "the buffer" : "the member " + run.to.name;
  return usageProblem(
      QString("holds %1, and %2 takes %3").arg(typeNameOf(run.from), where, typeNameOf(run.to)),
      run.to.name.isEmpty()
          ? "Save it with .astype(numpy." +
                (run.to.scalar > Scalar::Float ? "float32" : typeNameOf(run.to)) + ")."
          : QString());
}

/// Dimensions of 1 do not count, and a flat buffer takes any array of its size.
Result<void> checkShape(const StoredArray& array, const ItemMapping& mapping,
                        const layout::Shape& shape) {
  QList<qint64> given = array.dimensions;
  if (array.fields.first().name.isEmpty() && array.fields.first().components > 1) given.append(2);
  QList<qint64> wanted = dimensionsOf(shape);
  const bool flat = wanted.size() == 1;
  if (mapping.perElement > 1) wanted.append(mapping.perElement);
  const auto mismatch = usageProblem(
      QString("has the shape %1, and the buffer has %2").arg(tupleOf(given), tupleOf(wanted)));
  // A row of scalars may be loaded as a row of vectors.
  QList<qint64> merged = dimensionsOf(shape);
  merged.last() *= mapping.perElement;
  for (QList<qint64>* sizes : {&given, &wanted, &merged}) sizes->removeAll(1);
  double count = 1;
  for (const qint64 size : std::as_const(given)) count *= static_cast<double>(size);
  if (count != static_cast<double>(productOf(wanted))) return mismatch;
  const bool rowsFit =
      mapping.perElement == 1 || given.size() == 1 || given.endsWith(mapping.perElement);
  // QList's == would hand memcmp the null pointer of an empty list.
  if (std::ranges::equal(given, wanted) ||
      (std::ranges::equal(given, merged) && shape.element.components > 1) || mapping.bytewise ||
      (flat && rowsFit))
    return {};
  return mismatch;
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

/// Converts one run's scalars, and remembers what that did to them.
class ScalarConverter {
 public:
  explicit ScalarConverter(const ScalarRun& run) : from_(run.from), to_(run.to), run_(run) {}

  /// False for an integer that does not fit.
  bool convert(const char* source, char* target) {
    quint64 bits = 0;
    std::memcpy(&bits, source, from_.scalarBytes);
    if (from_.bigEndian) bits = qbswap(bits) >> (64 - 8 * from_.scalarBytes);
    if (!run_.keepsBits() && !isInteger(to_.scalar)) bits = rounded(bits);
    if (isInteger(to_.scalar)) bits = extended(bits, from_);
    std::memcpy(target, &bits, to_.scalarBytes);
    if (!isInteger(to_.scalar)) return true;
    integer_ = bits;
    return extended(bits, to_) == bits && (from_.scalar == to_.scalar || bits >> 63 == 0);
  }

  bool wentBeyond() const { return beyond_ > 0; }

  QString lastInteger() const {
    return from_.scalar == Scalar::Signed ? QString::number(static_cast<qint64>(integer_))
                                          : QString::number(integer_);
  }

  void addNotes(QStringList& notes) const {
    if (rounded_)
      notes.append(QString("was rounded from %1 to %2.").arg(typeNameOf(from_), typeNameOf(to_)));
    if (beyond_ > 0)
      notes.append(QString("has %1 beyond the range of %2, which became %3.")
                       .arg(units::counted(beyond_, "value"), typeNameOf(to_),
                            to_.scalarBytes == 1 ? "its largest" : "infinite"));
  }

 private:
  static quint64 extended(quint64 bits, const Member& type) {
    const qint64 unused = 64 - 8 * type.scalarBytes;
    return type.scalar == Scalar::Signed
               ? static_cast<quint64>(static_cast<qint64>(bits << unused) >> unused)
               : bits << unused >> unused;
  }

  quint64 rounded(quint64 bits) {
    const double value = realValue(bits, from_.scalar, from_.scalarBytes);
    bits = realBits(value, to_.scalar, to_.scalarBytes);
    const double kept = realValue(bits, to_.scalar, to_.scalarBytes);
    if (kept == value || std::isnan(value)) return bits;
    rounded_ = true;
    const bool saturated =
        to_.scalarBytes == 1 && std::abs(value) > (to_.scalar == Scalar::FloatE4M3 ? 464 : 61440);
    if (saturated || std::isinf(kept)) ++beyond_;
    return bits;
  }

  const StoredField& from_;
  const Member& to_;
  const ScalarRun& run_;
  quint64 integer_ = 0;
  bool rounded_ = false;
  qint64 beyond_ = 0;
};

Result<QByteArray> converted(const QByteArray& items, const QList<ScalarRun>& runs, qint64 count,
                             qint64 elementBytes, QStringList& notes,
                             std::optional<qint64>* firstUnfit) {
  const qint64 stride = items.size() / count;
  const auto staysPut = [](const ScalarRun& run) {
    return run.keepsBits() && !run.from.bigEndian && run.from.offset == run.to.offset;
  };
  if (stride == elementBytes && std::ranges::all_of(runs, staysPut)) return items;
  QByteArray elements(count * elementBytes, '\0');
  for (const ScalarRun& run : runs) {
    ScalarConverter converter(run);
    const char* source = items.constData() + run.from.offset;
    char* target = elements.data() + run.to.offset;
    for (qint64 index = 0; index < count; ++index) {
      for (qint64 at = 0; at < run.count; ++at) {
        if (converter.convert(source + index * stride + at * run.from.scalarBytes,
                              target + index * elementBytes + at * run.to.scalarBytes))
          continue;
        return usageProblem(
            QString("holds %1 for element %2, which does not fit %3")
                .arg(converter.lastInteger(), units::count(index), typeNameOf(run.to)));
      }
      if (converter.wentBeyond() && firstUnfit != nullptr)
        *firstUnfit = std::min(index, firstUnfit->value_or(index));
    }
    converter.addNotes(notes);
  }
  return elements;
}

}  // namespace

QString tupleOf(const QList<qint64>& dimensions) {
  QStringList sizes;
  for (const qint64 size : dimensions) sizes.append(QString::number(size));
  return '(' + sizes.join(", ") + (sizes.size() == 1 ? ",)" : ")");
}

Result<QByteArray> bytesForBuffer(const StoredArray& array, const layout::Shape& shape,
                                  const Members& members, QStringList& notes,
                                  std::optional<qint64>* firstUnfit) {
  Result<ItemMapping> mapping =
      mappingOf(array, shape.element, membersOf(shape.element, members), notes);
  KERNELPAD_TRY(mapping);
  for (ScalarRun& run : mapping->runs) KERNELPAD_TRY(settleTypes(run, notes));
  KERNELPAD_TRY(checkShape(array, *mapping, shape));
  qint64 size = 0;
  if (qMulOverflow(productOf(array.dimensions), array.itemBytes, &size))
    return usageProblem("is larger than any file");
  Result<QByteArray> items = array.read(size);
  KERNELPAD_TRY(items);
  if (array.fortranOrder) items = inRowMajorOrder(*items, array.dimensions, array.itemBytes);
  return converted(*items, mapping->runs, productOf(dimensionsOf(shape)), shape.element.bytes,
                   notes, firstUnfit);
}

Result<QByteArray> readExactly(QIODevice& file, qint64 bytes) {
  if (file.bytesAvailable() < bytes)
    return usageProblem(QString("is cut short: it has %1 of its %2 bytes of data")
                            .arg(units::count(file.bytesAvailable()), units::count(bytes)));
  QByteArray data = file.read(bytes);
  if (data.size() != bytes) return usageProblem("cannot be read: " + file.errorString());
  return data;
}

}  // namespace kernelpad
