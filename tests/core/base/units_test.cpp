#include "core/base/units.h"

#include "tests/support/suite.h"

namespace kernelpad {

class UnitsTest : public QObject {
  Q_OBJECT

 private slots:
  void keepsThreeDigits() {
    QCOMPARE(units::duration(142.4), "142 µs");
    QCOMPARE(units::duration(1.3), "1.30 µs");
    QCOMPARE(units::duration(0.832), "0.832 µs");
    QCOMPARE(units::rate(3.78e12, "B/s"), "3.78 TB/s");
    QCOMPARE(units::bytes(4224), "4.13 KiB");
    QCOMPARE(units::bytes(12), "12 B");
  }

  void roundsIntoTheNextUnit() {
    QCOMPARE(units::duration(999.7), "1.00 ms");
    QCOMPARE(units::duration(9.996), "10.0 µs");
    QCOMPARE(units::bytes(1 << 20), "1.00 MiB");
  }

  void countsExactly() {
    QCOMPARE(units::counted(1, "error"), "1 error");
    QCOMPARE(units::counted(1 << 24, "element"), "16,777,216 elements");
  }
};

KERNELPAD_SUITE(UnitsTest)

}  // namespace kernelpad

#include "units_test.moc"
