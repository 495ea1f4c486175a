#include "core/engine/execute/settling.h"

#include "core/model/statistics.h"
#include "tests/support/suite.h"

namespace kernelpad {

class SettlingTest : public QObject {
  Q_OBJECT

  /// Feeds it from a made-up device on which sample number n takes `microseconds(n)`, and each
  /// costs the host 50 µs more. The result is the host's milliseconds in all.
  static double drive(Settling& settling, const std::function<double(int)>& microseconds) {
    int taken = 0;
    double total = 0;
    while (const int count = settling.nextBatch()) {
      QList<double> batch;
      double milliseconds = 0;
      for (int sample = 0; sample < count; ++sample)
        milliseconds += (batch.emplace_back(microseconds(taken++)) + 50) / 1000;
      settling.add(batch, milliseconds);
      total += milliseconds;
    }
    return total;
  }

 private slots:
  void interpolatesQuantiles() {
    const Distribution distribution = distributionOf({5, 1, 3, 2, 4});
    QCOMPARE(distribution.median, 3);
    QCOMPARE(distribution.p05, 1.2);
    QCOMPARE(distribution.p95, 4.8);
  }

  void dropsTheWarmUpAndSettlesOnASteadyKernel() {
    Settling settling(1);
    QVERIFY(drive(settling, [](int n) { return n == 0 ? 5000 : 1000 + n % 3; }) < 60);
    QVERIFY(settling.settled());
    QCOMPARE(std::ranges::max(settling.samples()), 1002);
  }

  void waitsForClocksToStopRising() {
    Settling settling(1);
    drive(settling, [](int n) { return std::max(1000, 1600 - 25 * n); });
    QVERIFY(settling.settled());
    QCOMPARE(distributionOf(settling.samples()).median, 1000);
  }

  void givesUpOnNoiseAndSaysSo() {
    Settling settling(1);
    QVERIFY(drive(settling, [](int n) { return 500 + n * 37 % 101 * 5; }) < 160);
    QVERIFY(!settling.settled());
  }

  void takesFewSamplesOfALongKernel() {
    Settling settling(3000);
    drive(settling, [](int) { return 3e6; });
    QCOMPARE(settling.samples().size(), 3);
  }
};

KERNELPAD_SUITE(SettlingTest)

}  // namespace kernelpad

#include "settling_test.moc"
