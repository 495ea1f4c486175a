#include "core/data/npy.h"

#include <QBuffer>
#include <QTest>

#include <random>

#include "core/base/bytes.h"
#include "core/base/files.h"
#include "core/data/archive.h"
#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class NpyTest : public QObject {
  Q_OBJECT

  static constexpr layout::Shape kShorts{{layout::Scalar::Signed, 2, 1, 2}, {2, {2, 3}}};

  static Result<QByteArray> read(const QByteArray& header, const QByteArray& data,
                                 const layout::Shape& shape = kShorts,
                                 const Members& members = {}) {
    QBuffer file;
    file.setData(npy::kMagic + QByteArray("\1\0", 2) + static_cast<char>(header.size()) + '\0' +
                 header + data);
    file.open(QIODevice::ReadOnly);
    QStringList notes;
    return npy::open(file).and_then(
        [&](const StoredArray& array) { return bytesForBuffer(array, shape, members, notes); });
  }

  /// Of six floats.
  static Result<QByteArray> readArchived(QByteArray bytes, const QString& format,
                                         const QString& name) {
    QBuffer file(&bytes);
    file.open(QIODevice::ReadOnly);
    const Result<Archive> archive = format == "npz" ? openNpz(file) : openSafetensors(file);
    KERNELPAD_TRY(archive);
    if (!archive->contains(name)) return usageProblem("has no such array");
    QStringList notes;
    return archive->value(name)().and_then([&](const StoredArray& array) {
      return bytesForBuffer(array, {{layout::Scalar::Float, 4, 1, 4}, {1, {6}}}, {}, notes);
    });
  }

 private slots:
  void turnsBigEndianFortranOrderAround() {
    const auto bytes = read("{'shape':(2L,3L),'fortran_order':True,\"descr\":'>i2'}",
                            QByteArray::fromHex("000100040002000500030006"));
    QCOMPARE(bytes.value().toHex(), "010002000300040005000600");
  }

  void namesWhatIsWrong_data() {
    QTest::addColumn<QByteArray>("header");
    QTest::addColumn<QString>("message");
    const auto row = [](const char* type, const char* shape, const char* message) {
      QTest::newRow(message) << QString("{'descr': %1, 'fortran_order': False, 'shape': %2}")
                                    .arg(type, shape)
                                    .toLatin1()
                             << QString(message);
    };
    row("'<f8'", "(2, 3)", "holds float64, and the buffer takes int16");
    row("'<i2'", "(3, 2)", "has the shape (3, 2), and the buffer has (2, 3)");
    row("'<i2'", "(2, 0, 3)", "has the shape (2, 0, 3)");
    row("'<i2'", "(2, 3)", "is cut short: it has 4 of its 12 bytes");
    row("'|O'", "(2, 3)", "not plain numbers");
    row("[('a', '<i2'), ('b', '<i2')]", "(2, 3)", "holds records of a, b");
    row("[('a', '|O')]", "(2, 3)", "have objects in them");
    row("[('a', [('b', '<i2')], (99999, 9999))]", "(2, 3)", "too many fields");
    row("'<i2'", "(999999999999, 999999999999)", "has the shape");
    row("'<i2'", "(-2, 3)", "damaged header");
  }

  void namesWhatIsWrong() {
    QFETCH(QByteArray, header);
    QFETCH(QString, message);
    VERIFY_CONTAINS(read(header, "abcd").error().message, message);
  }

  void takesFieldsByNameOrElseInOrder() {
    const layout::Shape shape{{layout::Scalar::Opaque, 0, 0, 4}, {1, {1}}};
    const Members members{{"a", 0, layout::Scalar::Unsigned, 1},
                          {"b", 2, layout::Scalar::Signed, 2}};
    const auto readFields = [&](const QByteArray& fields, const char* data) {
      const Result<QByteArray> bytes =
          read("'fortran_order':False,'shape':(),'descr':[" + fields + ']',
               QByteArray::fromHex(data), shape, members);
      return bytes ? QString(bytes->toHex()) : bytes.error().message;
    };
    QCOMPARE(readFields("('b','|i1'),('','|V1'),('s','|S1'),('a','>u2')", "ff00000007"),
             "0700ffff");
    QCOMPARE(readFields("('v','|u1',(2,))", "0709"), "07000900");
    VERIFY_CONTAINS(readFields("('b','|u1'),('c','|u1')", "0709"), "elements have a, b");
    VERIFY_CONTAINS(readFields("('a','|i1'),('b','|u1')", "ff09"),
                    "holds -1 for element 0, which does not fit uint8");
  }

  /// The files were written by numpy.savez, numpy.savez_compressed and safetensors.numpy.save_file.
  void readsAnArchiveOrNoticesItsDamage() {
    const QByteArray wanted = bytesOf(std::array{0.0F, 0.5F, -1.0F, 1.5F, 448.0F, 0x1p-9F});
    for (const QString name : {"stored.npz", "deflated.npz", "tensors.safetensors"}) {
      const QByteArray whole = resource("data/archives/" + name);
      const QString format = name.section('.', 1);
      for (const char* array : {"single", "double", "half"})
        QCOMPARE(readArchived(whole, format, array).value_or(""), wanted);
      for (const char* array : {"brain", "e4m3"})
        QVERIFY(format == "npz" || readArchived(whole, format, array).value_or("") == wanted);
      std::mt19937 random(1);
      for (int trial = 0; trial < 600; ++trial) {
        QByteArray damaged =
            trial % 8 == 0
                ? whole.first(1 +
                              static_cast<qsizetype>(random() % static_cast<quint64>(whole.size())))
                : whole;
        for (int count = trial % 4; count > 0; --count)
          damaged[static_cast<qsizetype>(random() % static_cast<quint64>(damaged.size()))] =
              static_cast<char>(random() % 2 == 0 ? 0xFF : random());
        // Only a zip file has a checksum.
        const QByteArray bytes = readArchived(damaged, format, "single").value_or(wanted);
        QVERIFY(format == "npz" ? bytes == wanted : bytes.size() == wanted.size());
      }
    }
  }

  void roundsToEveryValueOfTheSmallFloats() {
    using enum layout::Scalar;
    for (const auto& [scalar, bytes, largest] : {std::tuple{FloatE4M3, 1, 0x7EU},
                                                 {FloatE5M2, 1, 0x7BU},
                                                 {Float, 2, 0x7BFFU},
                                                 {BrainFloat, 2, 0x7F7FU}}) {
      for (quint64 bits = 0; bits < largest; ++bits) {
        const double value = realValue(bits, scalar, bytes);
        const double middle = (value + realValue(bits + 1, scalar, bytes)) / 2;
        QCOMPARE(realBits(value, scalar, bytes), bits);
        QCOMPARE(realBits(middle, scalar, bytes), bits + bits % 2);
        QCOMPARE(realBits(middle * (1 + 1e-12), scalar, bytes), bits + 1);
      }
      QCOMPARE(realBits(1e300, scalar, bytes), largest + (bytes == 1 ? 0 : 1));
    }
  }

  void givesTheBuffersBytesOrAProblem() {
    const layout::Shape flat{kShorts.element, {1, {6}}};
    QCOMPARE(test::checkOnJoinedTexts(
                 {"'descr':'<i2',", "'descr':'>c4',", "'fortran_order':True,", "'shape':(2,3),",
                  "'shape':(", "6", ",", ")", "999999999999999999,", "0", "'descr':[", "('a',",
                  "'<i2')", "[", "]"},
                 [&](const QByteArray& header) {
                   return read(header.left(120), QByteArray(12, 'x'), flat)
                              .value_or(QByteArray(12, 'x'))
                              .size() == 12;
                 }),
             QString());
  }
};

KERNELPAD_SUITE(NpyTest)

}  // namespace kernelpad

#include "npy_test.moc"
