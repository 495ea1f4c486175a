#include "core/storage/run_history.h"

#include <QTest>

#include <thread>

#include "tests/support/lab.h"
#include "tests/support/suite.h"

namespace kernelpad {

class RunHistoryTest : public QObject {
  Q_OBJECT

  static RunRecord recordOf(const QString& text) {
    return {{.text = text, .device = {.name = "Card"}, .headers = {{"a.h", "int x;"}}},
            {.cache = CacheState::Warm, .seed = 9},
            {{.name = "v", .verdict = Verdict::Correct, .timing = Timing{{1.5, 2.5, 9}}}}};
  }

  static void verifyWhole(RunHistory& history, const QString& file) {
    const RunSummary run = history.runsOf(file).value().first();
    QVERIFY(run.pinned && run.device == "Card" && run.cache == CacheState::Warm && run.time > 0);
    QCOMPARE(run.variants.first().microseconds, 2.5);
    const RunRecord record = history.read(run.id).value();
    QCOMPARE(record.source.text, "é'; --");
    QCOMPARE(record.source.headers, recordOf({}).source.headers);
    QVERIFY(record.settings.seed == 9 && record.variants.first().verdict == Verdict::Correct);
    QCOMPARE(record.variants.first().timing->microseconds, (QList{1.5, 2.5, 9.0}));
  }

  test::Folder folder_;

 private slots:
  void keepsRunsAcrossARestartAndARenaming() {
    RunHistory first(folder_.filePath("a"), {});
    QVERIFY(first.pin("x.cu", first.add("x.cu", recordOf("é'; --")).value()));
    QVERIFY(first.add("other.cu", recordOf({})) && first.rename("x.cu", "/y'.cu"));
    RunHistory second(folder_.filePath("a"), {});
    QCOMPARE(second.runsOf("/y'.cu")->size() + second.runsOf("x.cu")->size(), 1);
    verifyWhole(second, "/y'.cu");
  }

  void opensFormat1() {
    RunHistory history(folder_.put("b", resource("data/history-1.sqlite")), {});
    verifyWhole(history, "/y'.cu");
  }

  void dropsTheOldestButNotThePinned() {
    RunHistory history(folder_.filePath("c"), {.runs = 2});
    QVERIFY(history.pin("x", history.add("x", recordOf("0")).value()));
    for (const char* text : {"1", "2", "3"}) QVERIFY(history.add("x", recordOf(text)));
    QStringList texts;
    for (const RunSummary& run : history.runsOf("x").value_or(QList<RunSummary>()))
      texts.append(history.read(run.id)->source.text);
    QCOMPARE(texts, (QStringList{"0", "2", "3"}));
    QVERIFY(RunHistory(folder_.filePath("c"), {.bytes = 1}).add("x", recordOf("4")));
    QCOMPARE(history.runsOf("x")->size(), 2);
  }

  void isSharedByTwoWriters() {
    const auto write = [&] {
      RunHistory history(folder_.filePath("d"), {});
      for (int run = 0; run < 15; ++run) history.add("x", recordOf({}));
    };
    std::thread other(write);
    write();
    other.join();
    QCOMPARE(RunHistory(folder_.filePath("d"), {}).runsOf("x")->size(), 30);
  }

  void setsADamagedStoreAside() {
    for (const QByteArray& damaged :
         {QByteArray(5000, 'x'), resource("data/history-1.sqlite").left(5000)}) {
      RunHistory history(folder_.put("e", damaged), {});
      QVERIFY(history.add("x", recordOf({})));
      QCOMPARE(folder_.get(QFileInfo(history.takeSetAside()).fileName()), damaged);
      QCOMPARE(history.runsOf("x")->size(), 1);
    }
  }

  void leavesALaterFormatAlone() {
    constexpr qsizetype kUserVersionByte = 63;
    const QByteArray later = resource("data/history-1.sqlite").replace(kUserVersionByte, 1, "\2");
    VERIFY_CONTAINS(RunHistory(folder_.put("f", later), {}).add("x", recordOf({})).error().message,
                    "a later Kernelpad's");
    QCOMPARE(folder_.get("f"), later);
  }
};

KERNELPAD_SUITE(RunHistoryTest)

}  // namespace kernelpad

#include "run_history_test.moc"
