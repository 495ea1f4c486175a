#include <QTest>

#include "core/base/cbor.h"
#include "core/model/result.h"
#include "core/report/exports.h"
#include "core/report/phrases.h"
#include "tests/support/suite.h"

namespace kernelpad {

class CountsTest : public QObject {
  Q_OBJECT

  static QStringList linesOf(const Counts& counts) {
    QStringList lines;
    for (const auto& [label, value] : phrases::counts(counts)) lines << label + ": " + value;
    return lines;
  }

 private slots:
  void everyMetricIsDescribed() {
    QCOMPARE(counterKeys().removeDuplicates(), 0);
    for (const CounterInfo& info : kCounters) {
      QVERIFY(counterWithKey(info.key) == info.id);
      QVERIFY(QString(info.key).contains(QRegularExpression("^[a-z][a-z0-9_]*$")));
      QVERIFY(*info.name != 0 && *info.unit != 0 && QString(info.meaning).endsWith('.'));
    }
  }

  void csvKeepsItsColumnsAndHasOneForEachMetricThatStandsAlone() {
    const QString headings = csvOf(RunReport()).trimmed();
    QVERIFY(headings.startsWith(
        "device,variant,verdict,median_us,p05_us,p95_us,samples,bytes_per_second,flops_per_second,"
        "global_load_sectors,global_store_sectors,shared_load_wavefronts,shared_store_wavefronts,"
        "bank_conflicts,divergent_branches,share_of_ceiling,time_over_baseline,atomics,"
        "atomic_collisions,barriers,largest_error,warnings,unchecked"));
    for (const CounterInfo& info : kCounters) {
      if (info.shown == CounterInfo::Shown::Alone) QCOMPARE(headings.split(',').count(info.key), 1);
    }
  }

  void sendsValuesByKeyAndAbsentOnesAsAbsent() {
    Counts counts;
    counts[Counter::BankConflicts] = 0;
    counts[Counter::ActiveLanes] = 30.5;
    const QCborValue sent = cbor::write(Profile{counts, {{7, counts, {{"k", 32, counts}}}}, false});
    QCOMPARE(sent[QString("total")][QString("active_lanes")].toDouble(), 30.5);
    const auto read = cbor::read<Profile>(sent);
    QVERIFY(!read.simulated);
    QCOMPARE(read.lines.at(0).instructions.at(0).offset, 32);
    for (const Counts& each : {read.total, read.lines[0].instructions[0].counts})
      QVERIFY(each.fields() == counts.fields());
  }

  void neverShowsAZeroForWhatWasNotMeasured() {
    Counts counts;
    counts[Counter::GlobalLoadRequests] = 4;
    counts[Counter::GlobalLoadSectors] = 32;
    counts[Counter::GlobalStoreRequests] = 4;
    counts[Counter::DivergentBranches] = 0;
    counts[Counter::Barriers] = 2;
    QCOMPARE(linesOf(counts), (QStringList{"Global loads: 32 sectors, 8.00 a request",
                                           "Barriers: 2 warp arrivals"}));
    QCOMPARE(phrases::countCells(counts, [](Counter) { return true; }).first(6),
             (QStringList{"", "", "0", "", "", "2"}));
    QCOMPARE(linesOf({}), QStringList());
  }
};

KERNELPAD_SUITE(CountsTest)

}  // namespace kernelpad

#include "counts_test.moc"
