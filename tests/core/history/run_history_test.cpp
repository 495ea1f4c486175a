#include "core/storage/run_history.h"

#include <QRandomGenerator>
#include <QTest>

#include <thread>

#include "core/base/cbor.h"
#include "core/storage/history_format.h"
#include "tests/support/earlier_release.h"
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

  /// Enumerations stay as they are: tests/data/release-0.2.0 has each enumerator.
  template <class T>
  static void fillMembers(T& value, QRandomGenerator& random) {
    if constexpr (cbor::Record<T>) {
      std::apply([&](auto&... member) { (fillMembers(member, random), ...); }, value.fields());
    } else if constexpr (cbor::Optional<T>) {
      if (random() % 4 != 0) fillMembers(*(value = typename T::value_type{}), random);
    } else if constexpr (cbor::List<T>) {
      fillMembers(value.emplace_back(), random);
    } else if constexpr (std::is_same_v<T, QString>) {
      value = QString::number(random());
    } else if constexpr (std::is_arithmetic_v<T>) {
      value = static_cast<T>(random() % 10);
    }
  }

  const QByteArray stored_ = resource("release-0.2.0/data/kernelpad/history/runs.sqlite");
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

  /// It fails for a member that the model has gained, until the stored form has it too.
  void keepsEveryMemberOfAResult() {
    QRandomGenerator random(1);
    for (int round = 0; round < 20; ++round) {
      RunRecord record;
      fillMembers(record.settings, random);
      fillMembers(record.source.device, random);
      fillMembers(record.variants, random);
      const RunRecord again = history_format::readRecord(history_format::write(record)).value();
      // A stored run must never carry the permission to run host code.
      QVERIFY(!again.settings.hostCode);
      record.settings.hostCode = false;
      const auto members = [](const RunRecord& run) {
        return QCborArray{cbor::write(run.settings), cbor::write(run.source.device),
                          cbor::write(run.variants)}
            .toJsonArray();
      };
      QCOMPARE(test::lostValues(members(record), members(again)), QStringList());
    }
  }

  void addsWholeDiagnosesToAStoredRun() {
    RunHistory history(folder_.put("g", stored_), {});
    RunRecord record = recordOf("text");
    record.variants.append({.name = "half"});
    const qint64 id = history.add("x", record).value();
    Counts counts;
    counts[Counter::BankConflicts] = 0;
    const Diagnosis whole{{counts, {{7, counts, {{"k", 16, counts}}}}, false},
                          "Slow.",
                          {{cause_kind::kTail, 7, "It is.", "Do not.", "See.", 0.25}},
                          {"Note."},
                          Problem{Problem::Cause::Usage, "No.", "Ask."},
                          true};
    record.variants[0].diagnosis = whole;
    record.variants[1].diagnosis = Diagnosis();
    QVERIFY(history.addDiagnoses(id, record.variants) &&
            history.addDiagnoses(id + 1, record.variants));

    const RunRecord again = history.read(id).value();
    QVERIFY(again.variants[0].timing && !again.variants[1].diagnosis);
    const Diagnosis kept = again.variants[0].diagnosis.value();
    QCOMPARE(kept.answer(), whole.answer());
    const Cause cause = kept.causes.first();
    QVERIFY(cause.kind == "tail" && cause.line == 7 && cause.evidence == "See." &&
            cause.cost == 0.25);
    QVERIFY(kept.finished && kept.notes == whole.notes && kept.refusal.value().remedy == "Ask.");
    const LineCounts line = kept.metrics.lines.first();
    QVERIFY(!kept.metrics.simulated && line.line == 7 && line.instructions.isEmpty());
    QCOMPARE(line.counts.fields(), counts.fields());
    QVERIFY(!qUncompress(history_format::write(again)).contains("samples"));
  }

  void refusesARecordThatIsNotOfItsForm() {
    const auto isRead = [](const QCborMap& variant) {
      const QCborValue record = QCborMap{{"variants", QCborArray{variant}}};
      return history_format::readRecord(qCompress(record.toCbor())).has_value();
    };
    QVERIFY(isRead({{"verdict", 4}, {"aLaterKey", 1}}));
    for (const QCborValue& verdict : QList<QCborValue>{5, -1, "correct", nullptr})
      QVERIFY(!isRead({{"verdict", verdict}}));
    QVERIFY(!isRead({{"timing", QCborMap{{"microseconds", QCborArray()}}}}));
    const QByteArray whole = qUncompress(history_format::write(recordOf("text")));
    for (qsizetype size = 1; size < whole.size(); ++size)
      QVERIFY(!history_format::readRecord(qCompress(whole.left(size))));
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
    for (const QByteArray& damaged : {QByteArray(5000, 'x'), stored_.left(5000)}) {
      RunHistory history(folder_.put("e", damaged), {});
      QVERIFY(history.add("x", recordOf({})));
      QCOMPARE(folder_.get(QFileInfo(history.takeSetAside()).fileName()), damaged);
      QCOMPARE(history.runsOf("x")->size(), 1);
    }
  }

  void leavesALaterFormatAlone() {
    constexpr qsizetype kUserVersionByte = 63;
    const QByteArray later = QByteArray(stored_).replace(kUserVersionByte, 1, "\2");
    VERIFY_CONTAINS(RunHistory(folder_.put("f", later), {}).add("x", recordOf({})).error().message,
                    "a later Kernelpad's");
    QCOMPARE(folder_.get("f"), later);
  }
};

KERNELPAD_SUITE(RunHistoryTest)

}  // namespace kernelpad

#include "run_history_test.moc"
