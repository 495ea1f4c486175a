#include <sys/file.h>

#include <QRandomGenerator>

#include "core/storage/ceilings_store.h"
#include "core/storage/data_folder.h"
#include "core/storage/draft.h"
#include "core/storage/recording.h"
#include "core/storage/run_history.h"
#include "tests/support/lab.h"
#include "tests/support/scratch_files.h"
#include "tests/support/suite.h"

namespace kernelpad::test {

/// What Kernelpad keeps for the user, on a full disk and after a crash.
class StoreTest : public QObject {
  Q_OBJECT

  static QString abandonDraft(const QString& text) {
    const QString path = dataFolder("drafts") + "/left.json";
    return Draft(path).write({"untitled.cu", {text}}) ? path : QString();
  }

 private slots:
  void init() { QDir(dataFolder("drafts")).removeRecursively(); }

  void aDraftKeepsItsLastWholeText() {
    Draft draft;
    QVERIFY(draft.write({"a.cu", {"first"}}));
    for (const qint64 size : {300, 5000, 100'000}) {
      for (const qint64 limit : limitsBelow(size)) {
        const Result<void> written =
            underSizeLimit(limit, [&] { return draft.write({"a.cu", {QString(size, 'x')}}); });
        VERIFY_CONTAINS(written ? QString() : written.error().message, kTooLarge);
        QCOMPARE(draft.read().value().file.text, "first");
      }
    }
  }

  void recoversADraftWhateverItsLockSays_data() {
    QTest::addColumn<QByteArray>("lock");
    QTest::newRow("empty") << QByteArray();
    QTest::newRow("zeros") << QByteArray(40, '\0');
    QTest::newRow("another host's") << QByteArray("1\nkernelpad\nelsewhere\n");
    QTest::newRow("another machine's") << QByteArray("1\nkernelpad\nelsewhere\n0123\n4567\n");
  }

  void recoversADraftWhateverItsLockSays() {
    QFETCH(QByteArray, lock);
    QVERIFY(writeFile(abandonDraft("mine") + ".lock", lock));
    const Draft::Found found = Draft::adoptAbandoned();
    QCOMPARE(found.adopted.size(), 1U);
    QCOMPARE(found.adopted[0]->read().value().file.text, "mine");
    const Draft::Found again = Draft::adoptAbandoned();
    QVERIFY(again.adopted.empty() && again.leftAlone.isEmpty());
  }

  void recoversADraftOnAFullDisk() {
    abandonDraft("mine");
    const Draft::Found found = underSizeLimit(0, Draft::adoptAbandoned);
    QCOMPARE(found.adopted.size(), 1U);
    QCOMPARE(found.adopted[0]->read().value().file.text, "mine");
  }

  void mentionsADraftThatAWindowElsewhereStillHolds() {
    const QString path = abandonDraft("theirs");
    QVERIFY(writeFile(path + ".lock", "1\nkernelpad\nelsewhere\n"));
    const Descriptor held(open(qPrintable(path + ".lock"), O_RDWR | O_CLOEXEC));
    QCOMPARE(flock(held.number(), LOCK_EX), 0);
    const Draft::Found found = Draft::adoptAbandoned();
    QVERIFY(found.adopted.empty());
    VERIFY_CONTAINS(found.leftAlone.join(' '), path + " is locked by a window on elsewhere");
  }

  void ceilingsKeepTheirLastFigures() {
    const DeviceInfo gpu{.uuid = "GPU-a0a0a0a0-00a0-a0a0-a0a0-a0a0a0a0a0a0"};
    Ceilings ceilings;
    ceilings.dram = 1;
    QVERIFY(rememberCeilings(gpu, ceilings));
    ceilings.dram = 2;
    for (const qint64 limit : limitsBelow(300)) {
      QVERIFY(!underSizeLimit(limit, [&] { return rememberCeilings(gpu, ceilings); }));
      QCOMPARE(rememberedCeilings(gpu).value().dram, 1);
    }
  }

  void theHistoryKeepsItsEarlierRuns() {
    const Folder folder;
    RunHistory history(folder.filePath("runs.sqlite"), {});
    const qint64 first = history.add("a.cu", {{.text = "first"}}).value();
    RunRecord large;
    QRandomGenerator noise(1);
    while (large.source.text.size() < 400'000) large.source.text += QString::number(noise());
    for (const qint64 limit : {0, 1024, 20'000, 100'000}) {
      QVERIFY(!underSizeLimit(limit, [&] { return history.add("a.cu", large); }));
      QCOMPARE(history.runsOf("a.cu").value().size(), 1);
      QCOMPARE(history.read(first).value().source.text, "first");
    }
    QCOMPARE(namesIn(folder.path()), QStringList{"runs.sqlite"});
  }

  void aRecordingEndsWithAWholeSample() {
    const Folder folder;
    GpuSample gpu{0, "GPU-0"};
    gpu.set(Metric::Power, 123.45);
    for (const qint64 limit : {0, 100, 1024, 5000}) {
      const QString path = folder.put("a.csv", "kept");
      qint64 samples = 0;
      const Problem problem = underSizeLimit(limit, [&] {
        auto writer = RecordingWriter::create(path);
        if (!writer) return writer.error();
        for (;; ++samples) {
          if (const auto added = (*writer)->add({1000 * (samples + 1), 1000, {gpu}}); !added)
            return added.error();
        }
      });
      VERIFY_CONTAINS(problem.message, kTooLarge);
      QCOMPARE(samples > 0, limit >= 1024);
      const QByteArray bytes = folder.get("a.csv");
      QVERIFY(samples == 0 ? bytes == "kept"
                           : bytes.endsWith('\n') && bytes.count('\n') == samples + 1);
    }
  }
};

KERNELPAD_SUITE(StoreTest)

}  // namespace kernelpad::test

#include "store_test.moc"
