#include <QJsonArray>
#include <QJsonDocument>
#include <QTest>

#include <random>

#include "core/report/phrases.h"
#include "core/storage/stored_run.h"
#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class ComparisonTest : public QObject {
  Q_OBJECT

  /// Of 200 comparisons of a 100 us kernel on a clock that drifts by 10 %, with 1 % of noise and
  /// outliers.
  static int countOf(Change change, double ratio) {
    std::mt19937 random(7);
    std::normal_distribution noise(1.0, 0.01);
    int count = 0;
    for (int trial = 0; trial < 200; ++trial) {
      PairedRounds rounds;
      for (int round = 0; rounds.wantsMore(5.0 * round); ++round) {
        const auto turn = [&](double time) {
          QList<double> samples(4, time * (1 + 0.1 * std::sin(0.2 * round + trial)));
          for (double& sample : samples) sample *= random() % 20 == 0 ? 3 : noise(random);
          return samples;
        };
        rounds.add(turn(100 * ratio), turn(100));
      }
      count += rounds.outcome().change == change ? 1 : 0;
    }
    return count;
  }

 private slots:
  void findsThreePercentAndNothingInNoise() {
    QVERIFY(countOf(Change::Unclear, 1) >= 198);
    QVERIFY(countOf(Change::Slower, 1.03) >= 195);
    QVERIFY(countOf(Change::Faster, 0.97) >= 195);
  }

  void takesNoStepOfTheTimerForAChange() {
    PairedRounds rounds;
    while (rounds.wantsMore(0)) rounds.add({1.312}, {1.28});
    QCOMPARE(rounds.outcome().change, Change::Unclear);
  }

  void putsItInWords() {
    QCOMPARE(phrases::againstBaseline({"naive", Change::Faster, 0.25}, "tiled"),
             "4.00x faster than the baseline's naive.");
    QCOMPARE(phrases::againstBaseline({.variant = "a",
                                       .change = Change::Slower,
                                       .ratio = 1.031,
                                       .sameSizes = false,
                                       .pinned = false},
                                      "a"),
             "3.1 % slower than the last try, whose buffers have other sizes.");
  }

  void comparesWithWhatAnEarlierReleaseStored() {
    const test::Folder folder;
    const QJsonObject time{{"median", 100}, {"p05", 98}, {"p95", 103}, {"cache", "cold"}};
    const QJsonObject variant{{"name", "a"}, {"verdict", "correct"}, {"time_us", time}};
    const QJsonObject run{{"format", 1},
                          {"device", QJsonObject{{"name", "Card"}}},
                          {"variants", QJsonArray{variant}}};
    const StoredRun stored =
        readStoredRun(folder.put("old.json", "\xEF\xBB\xBF" + QJsonDocument(run).toJson())).value();
    const auto compare = [&](const char* device, double now) {
      return compareWithStoredTimes(stored, {.name = device},
                                    {.name = "a", .timing = Timing{{now}}})
          .value();
    };
    QCOMPARE(compare("Card", 110).change, Change::Unclear);
    QCOMPARE(compare("Card", 120).change, Change::Slower);
    VERIFY_CONTAINS(compare("Other", 120).failure, "another device");
  }
};

KERNELPAD_SUITE(ComparisonTest)

}  // namespace kernelpad

#include "comparison_test.moc"
