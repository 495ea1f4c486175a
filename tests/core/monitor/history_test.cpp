#include "core/analysis/reading_history.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What is kept of past samples.
class HistoryTest : public QObject {
  Q_OBJECT

  static MachineSample busy(qint64 second, const Reading& percent) {
    MachineSample sample{second * 1000, 1000, {{.uuid = "GPU-1"}}};
    sample.gpus[0].set(Metric::Utilisation, percent);
    return sample;
  }

 private slots:
  void keepsADayWithItsSpikesAndNoMoreBucketsThanAsked() {
    History history;
    constexpr qint64 kDay = 86'400;
    for (qint64 second = 1; second <= 2 * kDay; ++second)
      history.add(busy(second, second == kDay + 5000 ? 100.0 : 10.0));
    const std::vector<Bucket> day = history.gpus()[0].buckets({kDay * 1000, 2 * kDay * 1000}, 300);
    QVERIFY(day.size() >= 300 && day.size() <= 303);
    QCOMPARE(std::ranges::count(
                 day, 100, [](const Bucket& bucket) { return bucket[Metric::Utilisation].high; }),
             1);
    QCOMPARE(day.back()[Metric::Utilisation].mean, 10);
    QCOMPARE(history.gpus()[0].buckets({(2 * kDay - 60) * 1000, 2 * kDay * 1000}, 300).size(), 62U);
  }

  void leavesAGapAndNotAZero() {
    History history;
    history.add(busy(1, 50.0));
    history.add({.time = 2000, .problem = Problem()});
    history.add(busy(3, 70.0));
    const std::vector<Bucket> each = history.gpus()[0].buckets({0, 3000}, 100);
    QVERIFY(each[1].breaks(Metric::Utilisation) && each[1][Metric::Utilisation].count == 0);
    QCOMPARE(history.gpus()[0].buckets({0, 9000}, 1).front()[Metric::Utilisation].mean, 60);
  }

  void holdsAnUnreadValueOnlyWhileItIsFresh() {
    History history;
    history.add(busy(1, 50.0));
    history.add(busy(10, Absence::NotRead));
    QCOMPARE(history.gpus()[0].latest().reading(Metric::Utilisation).value, 50);
    history.add(busy(20, Absence::NotRead));
    QVERIFY(!history.gpus()[0].latest().reading(Metric::Utilisation).value);
  }

  void joinsTheSamplesOfOneRun() {
    History history;
    for (const qint64 second : {1, 2, 3, 7}) {
      MachineSample sample = busy(second, 1.0);
      sample.gpus[0].run = "a.cu";
      history.add(sample);
    }
    QCOMPARE(history.gpus()[0].events().size(), 2U);
    QCOMPARE(history.gpus()[0].events().front().span.length(), 3000);
  }
};

KERNELPAD_SUITE(HistoryTest)

}  // namespace kernelpad::test

#include "history_test.moc"
