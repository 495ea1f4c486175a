#include "core/data/npy.h"

#include <QBuffer>
#include <QTest>

#include "tests/support/lab.h"
#include "tests/support/property.h"
#include "tests/support/suite.h"

namespace kernelpad {

class NpyTest : public QObject {
  Q_OBJECT

  static constexpr layout::Shape kShorts{{layout::Scalar::Signed, 2, 1, 2}, {2, {2, 3}}};

  static Result<QByteArray> read(const QByteArray& header, const QByteArray& data,
                                 const layout::Shape& shape = kShorts) {
    QBuffer file;
    file.setData(npy::kMagic + QByteArray("\1\0", 2) + static_cast<char>(header.size()) + '\0' +
                 header + data);
    file.open(QIODevice::ReadOnly);
    return npy::read(file, shape);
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
    row("[('a', '<i2')]", "(2, 3)", "records");
    row("'<i2'", "(-2, 3)", "damaged header");
  }

  void namesWhatIsWrong() {
    QFETCH(QByteArray, header);
    QFETCH(QString, message);
    VERIFY_CONTAINS(read(header, "abcd").error().message, message);
  }

  void givesTheBuffersBytesOrAProblem() {
    const layout::Shape flat{kShorts.element, {1, {6}}};
    QCOMPARE(test::checkOnJoinedTexts(
                 {"'descr':'<i2',", "'descr':'>c4',", "'fortran_order':True,", "'shape':(2,3),",
                  "'shape':(", "6", ",", ")", "999999999999999999,", "0"},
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
